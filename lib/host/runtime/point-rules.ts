// What each point's payload holds, and what its handlers may do.
import { isObject } from "../../format/json/json-node.ts";
import type { Mode, Point, Points, Situation } from "./points.ts";

export interface Kind {
  holds: (value: unknown) => boolean;
  shown: string;
}

export interface Rule {
  fields: Record<string, Kind>;
  /** The fields that handlers may change, each as it is when it is left out. Null lets them replace the whole. */
  changes: Record<string, (() => unknown) | null> | null;
  /** At a point that `guards`, a failure gives `ask`. */
  power?: "blocks" | "guards" | "notifies";
  /** The fields that a hook goes by. */
  subjects?: string[];
}

const kind = (shown: string, holds: Kind["holds"]): Kind => ({ shown, holds });
const oneOf = (...words: string[]): Kind =>
  kind(`one of ${words.join(", ")}`, (value) => words.some((w) => w === value));
const listOf = ({ holds }: Kind, shown: string): Kind =>
  kind(shown, (value) => Array.isArray(value) && value.every(holds));
const text = kind("text", (value) => typeof value === "string");
const number = kind("a number", (value) => typeof value === "number");
const flag = kind("true or false", (value) => typeof value === "boolean");
const object = kind("an object", isObject);
const list = kind("a list", Array.isArray);
const texts = listOf(text, "a list of texts");
const objects = listOf(object, "a list of objects");
const anything = kind("any value", () => true);
const mcp = kind("{ server, tool }", (value) => isObject(value) && text.holds(value.server) && text.holds(value.tool));

const SITUATION: Record<keyof Situation, Kind> = {
  sessionId: text,
  cwd: text,
  agent: text,
  model: text,
  provider: text,
  iteration: number,
  transcriptPath: text,
  permissionMode: text,
};
const CHAT = { channel: text, chatId: text };
const CALL = { tool: text, args: object, callId: text, mcp };
const REQUEST = { ...CALL, verdict: oneOf("continue", "allow", "ask", "block"), reason: text };

type Own<Name extends Point> = Exclude<keyof Points[Name], keyof Situation>;
type Rules = { [Name in Point]: Rule & { fields: Record<Own<Name>, Kind> } };

const OWN_RULES: Rules = {
  "config.load": { fields: { config: object }, changes: { config: Object } },
  "session.start": { fields: { source: text, firstPrompt: text }, changes: {} },
  "prompt.authorize": { fields: { ...CHAT, user: text }, changes: {}, power: "guards" },
  "prompt.submit": {
    fields: { ...CHAT, text, parts: objects },
    changes: { text: String, parts: Array },
    power: "blocks",
    subjects: ["text"],
  },
  "command.before": {
    fields: { name: text, arguments: text, parts: objects },
    changes: { parts: Array },
    power: "blocks",
    subjects: ["name"],
  },
  "system.compose": { fields: { system: texts }, changes: { system: Array } },
  "tool.describe": {
    fields: { name: text, description: text, schema: object },
    changes: { description: String, schema: Object },
  },
  "llm.before": {
    fields: { messages: objects, tools: list, params: object, headers: object },
    changes: { messages: Array, params: Object, headers: Object },
  },
  "llm.after": { fields: { text, toolCalls: list, usage: object }, changes: { text: String } },
  "tool.before": { fields: CALL, changes: { args: Object }, power: "guards", subjects: ["tool", "args"] },
  "permission.check": { fields: REQUEST, changes: { args: Object }, power: "guards", subjects: ["tool", "args"] },
  "permission.prompt": { fields: REQUEST, changes: { args: Object }, power: "guards", subjects: ["tool", "args"] },
  "permission.result": {
    fields: { ...CALL, requestId: text, reply: oneOf("once", "always", "reject"), reason: text },
    changes: {},
  },
  "shell.env": { fields: { callId: text, env: object }, changes: { env: Object } },
  "tool.after": {
    fields: {
      ...CALL,
      status: oneOf("ok", "error", "blocked"),
      result: kind("text or an object", (value) => text.holds(value) || isObject(value)),
      durationMs: number,
    },
    changes: { result: String },
    subjects: ["tool"],
  },
  "step.end": { fields: { response: anything, toolResults: list }, changes: {} },
  "compact.before": {
    fields: { trigger: text, tokens: number, threshold: number, context: texts, prompt: text },
    changes: { context: Array, prompt: null },
    power: "blocks",
  },
  "compact.after": {
    fields: { trigger: text, tokens: number, messages: objects, strategy: text, summary: text, autoContinue: flag },
    changes: { autoContinue: () => true },
  },
  "reply.before": { fields: { ...CHAT, text, phase: text }, changes: { text: String } },
  "reply.after": { fields: { ...CHAT, text, phase: text, success: flag }, changes: {} },
  "run.stopping": { fields: { lastText: text, alreadyContinued: flag }, changes: {}, power: "blocks" },
  "run.end": { fields: { reason: text, response: anything, error: anything }, changes: {} },
  "session.end": { fields: { reason: text }, changes: {} },
  "file.changed": {
    fields: { path: text, kind: oneOf("add", "change", "unlink"), byAgent: flag },
    changes: {},
    power: "notifies",
  },
  notify: { fields: { message: text, level: text, title: text }, changes: {}, power: "notifies" },
};

export const RULES = new Map<string, Rule>(
  Object.entries(OWN_RULES).map(([point, rule]) => [point, { ...rule, fields: { ...rule.fields, ...SITUATION } }]),
);

export const MODES: Record<Mode | "any", Rule> = {
  any: { fields: {}, changes: null, power: "blocks" },
  observe: { fields: {}, changes: {} },
  change: { fields: {}, changes: null },
  block: { fields: {}, changes: {}, power: "blocks" },
  resolve: { fields: {}, changes: null, power: "blocks" },
  notify: { fields: {}, changes: {}, power: "notifies" },
};
