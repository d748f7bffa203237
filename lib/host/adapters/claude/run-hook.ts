// The five types of hook. Each is brought to the form of a command's exit, which one reader then understands.
import { AsyncLocalStorage } from "node:async_hooks";
import { errorMessage } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { quote, truncate } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Reply } from "../../runtime/adapter.ts";
import { asText } from "../../runtime/parts.ts";
import type { Firing } from "./firing.ts";
import { readReply, type Answer } from "./hook-reply.ts";
import { runCommandHook } from "./run-command-hook.ts";
import { expandVariables, variablesOf, withoutSecrets } from "./variables.ts";

type Action = (firing: Firing, signal: AbortSignal) => Promise<Answer>;

const DEFAULT_SECONDS: Record<string, number> = { prompt: 30, agent: 60 };
const LONG_SECONDS = 600;
const ACTIONS = new Map<string, Action>([
  ["http", post],
  ["prompt", (firing, signal) => consult("model", firing, signal)],
  ["agent", (firing, signal) => consult("agent", firing, signal)],
  ["mcp_tool", callServer],
]);
const HOW_TO_ANSWER =
  'Answer with JSON alone: {"ok": true} to let it go on, or {"ok": false, "reason": "…"} to refuse.';

const consulting = new AsyncLocalStorage<{ action: JsonNode; signal: AbortSignal }[]>();

/** Throws when the hook fails, as opposed to saying no. */
export async function runHook(firing: Firing, payload: unknown): Promise<Reply> {
  const { type, action, event, placed } = firing;
  const own = Number(action.get("timeout").value);
  const seconds = own > 0 ? own : Math.min(DEFAULT_SECONDS[type] ?? LONG_SECONDS, event.seconds ?? LONG_SECONDS);
  if (type === "command") return readReply(await runCommandHook(firing, seconds), firing, payload);
  const act = ACTIONS.get(type);
  if (!act) throw new Error(`its type, ${quote(type)}, is not known`);
  // The agent that a hook runs may call tools, and must not be judged by that hook without end.
  const outer = (consulting.getStore() ?? []).filter(({ signal }) => !signal.aborted);
  if (outer.some((each) => each.action === action)) return {};
  const stop = new AbortController();
  const { signal } = stop;
  const run = (): Promise<Answer> => act(firing, signal);
  const work = type === "agent" ? () => consulting.run([...outer, { action, signal }], run) : run;
  try {
    return readReply(await placed.lifetime.within(seconds, work), firing, payload);
  } finally {
    stop.abort();
  }
}

async function post({ action, input, places }: Firing, signal: AbortSignal): Promise<Answer> {
  const allowed = new Set(action.get("allowedEnvVars").texts());
  const known = {
    ...Object.fromEntries(Object.entries(sharedEnvironment()).filter(([name]) => allowed.has(name))),
    ...variablesOf(places),
  };
  const fill = (text: string): string =>
    expandVariables(
      text.replaceAll(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => known[braced ?? bare ?? ""] ?? ""),
      places,
    );
  const headers = new Headers({ "content-type": "application/json" });
  for (const [name, { value }] of action.get("headers").entries()) {
    // The error for a bad value would repeat it, and it may be a secret.
    const text = fill(asText(value));
    if (/[\r\n\0]/.test(text)) throw new Error(`its header ${name} holds a line break`);
    headers.set(name, text);
  }
  const url = expandVariables(required(action, "url"), places);
  // A redirect would take the input to an address that the user never saw.
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(input),
    signal,
    redirect: "manual",
  }).catch((error: unknown) => {
    throw new Error(
      `it could not reach ${required(action, "url")} (${errorMessage(error instanceof Error ? (error.cause ?? "no such address") : error)})`,
    );
  });
  const stdout = (await response.text()).trim();
  if (!response.ok) throw new Error(`its server answered ${response.status}`);
  if (stdout !== "" && !stdout.startsWith("{")) throw new Error(`its answer is not a JSON object: ${quote(stdout)}`);
  return { status: 0, stdout, stderr: "" };
}

async function consult(port: "model" | "agent", firing: Firing, signal: AbortSignal): Promise<Answer> {
  const { services, placed, places, action, input, type } = firing;
  const ask = services.port(placed.id, port, `run its ${type} hook`);
  const written = expandVariables(required(action, "prompt"), withoutSecrets(places));
  const question = (written.includes("$ARGUMENTS") ? written : `${written}\n\n$ARGUMENTS`).replaceAll(
    "$ARGUMENTS",
    () => JSON.stringify(input),
  );
  const model = action.get("model").text ?? undefined;
  const said = await ask({
    plugin: placed.id,
    prompt: `${question}\n\n${HOW_TO_ANSWER}`,
    model,
    sessionId: input.session_id,
    signal,
  });
  // Models like to wrap JSON in prose or a fence. Prose alone may have been a refusal.
  const stdout = said.slice(Math.max(said.indexOf("{"), 0), said.lastIndexOf("}") + 1);
  if (stdout.startsWith("{")) return { status: 0, stdout, stderr: "" };
  throw new Error(`its answer cannot be read: ${quote(said)}`);
}

async function callServer({ action, input, servers, placed }: Firing, signal: AbortSignal): Promise<Answer> {
  const name = required(action, "server");
  const server = servers.find((each) => [each.name, `plugin:${placed.plugin.name}:${each.name}`].includes(name));
  if (!server) throw new Error(`its plugin has no MCP server ${quote(name)}`);
  const own = fillFrom(input, action.get("input").value);
  const args: JsonObject = { ...input, ...(isObject(own) && own) };
  const { output, failed } = await server.call(required(action, "tool"), args, signal);
  if (failed) throw new Error(`its tool failed: ${truncate(output, 2000)}`);
  return { status: 0, stdout: output, stderr: "" };
}

/** Fills in `${tool_input.command}` and the like. One that stands alone keeps its type. */
function fillFrom(input: JsonObject, value: unknown): unknown {
  const at = (path: string): unknown =>
    path.split(".").reduce((node, key) => node.get(key), JsonNode.of(input, "")).value;
  if (Array.isArray(value)) return value.map((item) => fillFrom(input, item));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillFrom(input, item)]));
  if (typeof value !== "string") return value;
  const [, alone] = /^\$\{([\w.]+)\}$/.exec(value) ?? [];
  return alone ? (at(alone) ?? "") : value.replaceAll(/\$\{([\w.]+)\}/g, (_, path: string) => asText(at(path)));
}

function required(action: JsonNode, key: string): string {
  const { text } = action.get(key);
  if (text === null) throw new Error(`it has no "${key}"`);
  return text;
}
