// The SDK's own client, over a fetch that never leaves this process. Its routes lead to the embedder's ports.
import { createOpencodeClient, type OpencodeClient } from "@opencode-ai/sdk/client";
import { errorCode, errorMessage, PlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { Placed, Services } from "../../runtime/adapter.ts";
import { diagnosticOf, missingPort } from "../../runtime/reporter.ts";
import type { UiEvent } from "../../runtime/types.ts";
import { inKodineForm, KODINE_VERSION, messageOf, sessionOf } from "./shapes.ts";
import type { Project } from "./types.ts";

type Route = (body: JsonNode, sessionId: string) => unknown;

export const SERVER_URL = "http://plugport.invalid/";
/** A prompt is heard by the hooks, and a hook may prompt. */
const DEEPEST_PROMPT = 8;

export function createClient(services: Services, placed: Placed, project: Project, config: JsonObject): OpencodeClient {
  const routes = routesOf(services, placed, project, config);
  async function answer(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const [, sessionId = ""] = /^\/session\/(?!status$)([^/]*)/.exec(pathname) ?? [];
    const name = `${request.method} ${pathname.replace(/^\/session\/(?!status$)[^/]*/, "/session/{id}")}`;
    // While it is being disposed of, it may still say so.
    if (placed.lifetime.signal.aborted && name !== "POST /log") return failure(503, "The plugin has been stopped.");
    const route = routes[name];
    if (!route) {
      const message = `${placed.id} called ${name}, which is not one of the Kodine routes that Plugport serves.`;
      services.report(placed.id, {
        severity: "warning",
        code: "unsupported-route",
        message,
        hint: "It was answered with 501.",
      });
      return failure(501, message);
    }
    try {
      const body = JsonNode.of(JSON.parse((await request.text()) || "{}"), "");
      return Response.json((await route(body, decodeURIComponent(sessionId))) ?? true);
    } catch (error) {
      return failure(
        errorCode(error) === "missing-port" ? 501 : errorCode(error) === "refused" ? 400 : 500,
        errorMessage(error),
      );
    }
  }
  return createOpencodeClient({ baseUrl: SERVER_URL, fetch: answer });
}

function routesOf(
  services: Services,
  { id: plugin, lifetime }: Placed,
  project: Project,
  config: JsonObject,
): Record<string, Route> {
  const { port, project: directory } = services;
  const depths = new Map<string, number>();
  const show = async (event: Omit<UiEvent, "plugin">): Promise<void> => {
    await port(plugin, "ui", "use the interface")({ plugin, ...event });
  };
  const providers = (): JsonObject[] =>
    services
      .providers()
      .map(({ id, value }) => ({ id, name: value.name ?? id, env: value.env_vars ?? [], models: {} }));

  async function prompt(body: JsonNode, sessionId: string): Promise<unknown> {
    const depth = depths.get(sessionId) ?? 0;
    if (depth >= DEEPEST_PROMPT) {
      const message = `${plugin} prompts from inside its own prompts, and was stopped at ${DEEPEST_PROMPT} levels.`;
      const hint = "Its chat.message hook should pass over what it sent itself.";
      services.report(plugin, { severity: "warning", code: "too-deep", message, hint });
      throw new PlugportError("refused", message, hint);
    }
    depths.set(sessionId, depth + 1);
    return submit(body, sessionId).finally(() => {
      const left = (depths.get(sessionId) ?? 1) - 1;
      return left > 0 ? depths.set(sessionId, left) : depths.delete(sessionId);
    });
  }

  async function submit(body: JsonNode, sessionId: string): Promise<unknown> {
    const wantsReply = body.get("noReply").value !== true;
    const agent = wantsReply ? port(plugin, "agent", "prompt the agent") : null;
    const store = wantsReply ? null : port(plugin, "messages", "add a message");
    const [model, provider] = ["modelID", "providerID"].map((key) => body.get("model").get(key).text ?? undefined);
    const situation = { sessionId, model, provider, agent: body.get("agent").text ?? undefined };
    const parts = body
      .get("parts")
      .items()
      .map(({ value }) => ({ type: "text", ...(isObject(value) && value) }));
    const { verdict, reason, payload } = await services.emit("prompt.submit", { ...situation, parts });
    if (verdict === "block") throw new PlugportError("refused", reason ?? "", "");
    await store?.add(sessionId, { role: "user", content: payload.text, synthetic: true });
    const text = await agent?.({ plugin, prompt: payload.text, model, sessionId, signal: lifetime.signal });
    return text === undefined
      ? messageOf(situation, "user", payload.parts)
      : messageOf(situation, "assistant", [{ type: "text", text }]);
  }

  return {
    "GET /global/health": () => ({ healthy: true, version: KODINE_VERSION }),
    "GET /config": () => config,
    "GET /project": () => [project],
    "GET /project/current": () => project,
    "GET /path": () => ({ directory, worktree: project.worktree }),
    "GET /provider": () => ({ all: providers(), default: {}, connected: [] }),
    "GET /config/providers": () => ({ providers: providers(), default: {} }),
    async "POST /log"(body) {
      const extra = body.get("extra").value;
      const [level, message] = [body.get("level").text ?? "info", body.get("message").text ?? ""];
      await port(
        plugin,
        "log",
        "log",
      )({ plugin, level, message, extra: { service: body.get("service").value, ...(isObject(extra) && extra) } });
    },
    "POST /tui/show-toast": (body) =>
      show({
        kind: "toast",
        text: body.get("message").text ?? "",
        title: body.get("title").text ?? undefined,
        level: body.get("variant").text ?? "info",
      }),
    "POST /tui/append-prompt": (body) => show({ kind: "append-prompt", text: body.get("text").text ?? "" }),
    "POST /tui/execute-command": (body) => show({ kind: "command", text: body.get("command").text ?? "" }),
    "GET /session/{id}": (_, sessionId) => sessionOf(sessionId, directory, project.id),
    "GET /session/{id}/message": async (_, sessionId) =>
      (await port(plugin, "messages", "read the messages").list(sessionId)).map((message, at) =>
        inKodineForm({ sessionId }, message, at),
      ),
    "POST /session/{id}/message": prompt,
    "POST /session/{id}/prompt_async": (body, sessionId) => services.track(plugin, prompt(body, sessionId)),
    async "POST /session/{id}/summarize"(_, sessionId) {
      const store = port(plugin, "messages", "compact a session");
      const absent = missingPort(plugin, "messages.compact", "compact a session");
      if (store.compact) return Promise.resolve(store.compact(sessionId)).then(() => true);
      services.report(plugin, diagnosticOf(absent, "warning"));
      throw absent;
    },
  };
}

function failure(status: number, message: string): Response {
  return Response.json({ name: "UnknownError", data: { message } }, { status });
}
