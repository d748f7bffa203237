// A Downcity plugin's hooks as handlers. Its chat points follow from ours, and any other name is heard as it is emitted.
import { errorMessage } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { on, type Handler, type Reply } from "../../runtime/adapter.ts";
import { RULES } from "../../runtime/point-rules.ts";
import type { Chat, Mode, Point, Points } from "../../runtime/points.ts";
import { callHook, HOOK_KINDS, systemTextOf, type HookKind, type Registered } from "./registry.ts";
import type { PluginHook, Values } from "./types.ts";

interface Bridge<Payload = unknown> {
  point: Point;
  valueOf(payload: Payload, rootPath: string): unknown;
  /** For what a pipeline gives back. */
  replyOf?(value: JsonNode): Reply;
}

const MODES: Record<HookKind | "resolve", (Mode | undefined)[]> = {
  pipeline: [undefined, "change"],
  guard: [undefined, "block"],
  effect: [undefined, "observe", "notify"],
  resolve: ["resolve"],
};

function chatOf({ channel = "host", sessionId = "", chatId = sessionId }: Chat): Values {
  return { channel, chatId, chatKey: chatId };
}

function bridge<Name extends Point>(
  point: Name,
  valueOf: Bridge<Points[Name]>["valueOf"],
  replyOf?: Bridge["replyOf"],
): Bridge {
  return { point, valueOf, replyOf };
}

const principal = bridge("prompt.authorize", (chat) => ({ ...chatOf(chat), userId: chat.user, username: chat.user }));
const BRIDGES = new Map<string, Bridge>([
  ["chat.observePrincipal", principal],
  ["chat.authorizeIncoming", principal],
  [
    "chat.augmentInbound",
    bridge(
      "prompt.submit",
      (prompt, rootPath) => ({
        ...chatOf(prompt),
        rootPath,
        bodyText: prompt.text,
        pluginSections: [],
        attachments: [],
      }),
      (value) => ({
        patch: { text: value.get("bodyText").value },
        context: [...value.get("attachmentText").texts(), ...value.get("pluginSections").texts()].join("\n\n"),
      }),
    ),
  ],
  [
    "chat.beforeReply",
    bridge(
      "reply.before",
      (reply) => ({ ...chatOf(reply), text: reply.text, phase: reply.phase ?? "final", mode: "direct" }),
      (value) => ({ patch: { text: value.get("text").value } }),
    ),
  ],
  [
    "chat.afterReply",
    bridge("reply.after", ({ text = "", phase = "final", success = true, ...chat }) => ({
      ...chatOf(chat),
      text,
      phase,
      mode: "direct",
      success,
    })),
  ],
]);

export function handlersOf(registered: Registered, rootPath: string): Handler[] {
  const { hooks, resolves = {} } = registered.plugin;
  /** A throw refuses. */
  function handler(
    point: string,
    hook: PluginHook,
    valueOf: (payload: unknown) => unknown,
    replyOf?: (value: unknown) => Reply,
  ): Handler {
    async function run(payload: unknown): Promise<Reply | undefined> {
      const value = valueOf(payload);
      let result: unknown;
      try {
        result = await callHook(registered, hook, value);
      } catch (error) {
        return { verdict: "block", reason: errorMessage(error) };
      }
      return replyOf?.(structuredClone(result ?? (result === null ? null : value)));
    }
    return { point, run };
  }
  const all = HOOK_KINDS.flatMap((kind) =>
    Object.entries(hooks?.[kind] ?? {}).flatMap(([name, list]) => list.map((hook) => ({ kind, name, hook }))),
  );
  const named = all.map(({ kind, name, hook }): Handler => {
    const replyOf = (value: unknown): Reply => (RULES.has(name) && isObject(value) ? { patch: value } : { value });
    return { ...handler(name, hook, structuredClone, kind === "pipeline" ? replyOf : undefined), modes: MODES[kind] };
  });
  const bridged = [...BRIDGES].flatMap(([name, each]) =>
    all
      .filter((own) => own.name === name)
      .map(({ kind, hook }) =>
        handler(
          each.point,
          hook,
          (payload) => each.valueOf(payload, rootPath),
          (value) => (kind === "pipeline" && each.replyOf?.(JsonNode.of(value, ""))) || {},
        ),
      ),
  );
  const resolving = Object.entries(resolves).map(([name, hook]): Handler => ({
    ...handler(name, hook, structuredClone, (value) => ({ value })),
    modes: MODES.resolve,
  }));
  const composing = on("system.compose", async ({ system: texts }) => {
    const text = await systemTextOf(registered);
    return text ? { patch: { system: [...texts, text] } } : undefined;
  });
  return [...bridged, ...named, ...resolving, ...("system" in registered.plugin ? [composing] : [])];
}
