// The events that Kodine's `event` hook hears: some follow from our points, and an agent emits the rest by name.
import { isObject } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { Handler } from "../../runtime/adapter.ts";
import { asText, outputOf } from "../../runtime/parts.ts";
import type { Point, Points, Verdict } from "../../runtime/points.ts";
import { messageOf, permissionOf, sessionOf, toolPart, type KodineMessage } from "./shapes.ts";

export type BusEntry = [type: string, properties: JsonObject];

interface Project {
  id: string;
  directory: string;
}

interface Source<Payload = unknown> {
  derive(payload: Payload, verdict: Verdict, project: Project): BusEntry[];
}

const VARIANTS = new Map([
  ["warn", "warning"],
  ["warning", "warning"],
  ["error", "error"],
  ["success", "success"],
]);

const updates = ({ info, parts }: KodineMessage): BusEntry[] => [
  ["message.updated", { info }],
  ...parts.map((part): BusEntry => ["message.part.updated", { part }]),
];
const status = (sessionID: string, type: string): BusEntry => ["session.status", { sessionID, status: { type } }];

export function sessionError(sessionID: string | undefined, message: string): BusEntry {
  return ["session.error", { sessionID, error: { name: "UnknownError", data: { message } } }];
}

const SOURCES: { [Name in Point]?: Source<Points[Name]>["derive"] } = {
  "session.start": ({ sessionId = "", cwd }, _, { id, directory }) => [
    ["session.created", { info: sessionOf(sessionId, cwd || directory, id) }],
  ],
  "prompt.submit": (prompt) => [
    ...updates(messageOf(prompt, "user", prompt.parts)),
    status(prompt.sessionId ?? "", "busy"),
  ],
  "command.before": ({ name = "", arguments: args = "", sessionId = "" }) => [
    ["command.executed", { name, sessionID: sessionId, arguments: args, messageID: "" }],
  ],
  "llm.after"(reply) {
    const message = messageOf(reply, "assistant", reply.text ? [{ type: "text", text: reply.text }] : []);
    if (isObject(message.info.tokens)) Object.assign(message.info.tokens, reply.usage);
    return updates(message);
  },
  "permission.prompt": (request, verdict) => (verdict === "allow" ? [] : [["permission.asked", permissionOf(request)]]),
  "permission.result": ({ sessionId = "", requestId = "", reply = "once" }) => [
    [
      "permission.replied",
      { sessionID: sessionId, requestID: requestId, reply, permissionID: requestId, response: reply },
    ],
  ],
  "tool.after"(call) {
    const { result, status: outcome = "ok", durationMs = 0, args: { filePath } = {} } = call;
    const { title, metadata } = typeof result === "string" ? {} : result;
    const time = { start: Date.now() - durationMs, end: Date.now() };
    // Kodine's own file tools name their file in these places, and plugins look for it there.
    const file = typeof filePath === "string" ? { filePath, filepath: filePath } : null;
    const state =
      outcome === "ok"
        ? { output: outputOf(result), title: title ?? file?.filePath ?? "", metadata: { ...file, ...metadata }, time }
        : { status: "error", error: outputOf(result), time };
    return updates(messageOf(call, "assistant", [toolPart(call, state)])).slice(1);
  },
  "compact.after": ({ sessionId = "" }) => [["session.compacted", { sessionID: sessionId }]],
  "run.end": ({ sessionId = "", error }) => [
    ...(error ? [sessionError(sessionId, asText(error))] : []),
    status(sessionId, "idle"),
    ["session.idle", { sessionID: sessionId }],
  ],
  "session.end": ({ sessionId = "", reason = "" }, _, { id, directory }) =>
    reason.startsWith("delet") ? [["session.deleted", { info: sessionOf(sessionId, directory, id) }]] : [],
  "file.changed": ({ path: file = "", kind: event = "change", byAgent }) => [
    ...(byAgent ? [["file.edited", { file }] satisfies BusEntry] : []),
    ["file.watcher.updated", { file, event }],
  ],
  notify: ({ message = "", level = "", title }) => [
    ["tui.toast.show", { title, message, variant: VARIANTS.get(level) ?? "info" }],
  ],
};

/** Nothing is heard of what was blocked. */
export function busHandlers(project: Project, publish: (entry: BusEntry) => void): Handler[] {
  const derived = Object.entries(SOURCES).map(([point, derive]): Handler => {
    const source: Source = { derive };
    const run: Handler["run"] = (payload, { verdict }) =>
      (verdict === "block" ? [] : source.derive(payload, verdict, project)).forEach(publish);
    return { point, run, timing: "afterwards" };
  });
  const passOn: Handler["run"] = (payload, { point }) => {
    if (point.includes(".")) publish([point, isObject(payload) ? structuredClone(payload) : {}]);
  };
  return [...derived, { point: "*", run: passOn, timing: "afterwards" }];
}
