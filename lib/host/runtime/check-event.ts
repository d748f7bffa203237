import { PlugportError } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import { quote } from "../../format/text.ts";
import type { Points, ToolCall } from "./types.ts";

/** Callers may be plain JavaScript or a command line, and a payload that a guard cannot read must not pass it. */
export function checkEvent(point: string, payload: unknown): asserts payload is Points[keyof Points] {
  if (point !== "tool.before")
    throw new PlugportError(
      "unknown-point",
      `${quote(point)} is not a point that this host runs.`,
      "Emit tool.before.",
    );
  const texts: (keyof ToolCall)[] = ["tool", "callId", "sessionId", "cwd"];
  const known = new Set<string>([...texts, "args"]);
  if (
    isObject(payload) &&
    // Arguments under another key would be hidden from every guard.
    (isObject(payload.args) || Object.keys(payload).every((key) => known.has(key))) &&
    isObject(payload.args ?? {}) &&
    texts.every((key) => typeof (payload[key] ?? "") === "string")
  )
    return;
  throw new PlugportError(
    "invalid-payload",
    `${quote(payload)} is not a tool call.`,
    'Write { "tool": "bash", "args": { "command": "ls" } }.',
  );
}
