// A prompt is both text and parts, and a tool's result is text or an object. Each system edits one form of them.
import { isObject } from "../../format/json/json-node.ts";
import type { JsonObject } from "../../format/model.ts";
import type { Part, ToolOutput } from "./points.ts";

export function textOfParts(parts: unknown): string {
  return (Array.isArray(parts) ? parts : []).flatMap((part: unknown) => (isTextPart(part) ? part.text : [])).join("\n");
}

/** Brings the other form of a prompt in line with the one that `patch` has. */
export function inBothForms(prompt: JsonObject, patch: JsonObject): JsonObject {
  if (Array.isArray(patch.parts) && (patch.parts.length > 0 || !patch.text))
    return { ...prompt, parts: patch.parts, text: patch.text || textOfParts(patch.parts) };
  const others = (Array.isArray(prompt.parts) ? prompt.parts : []).filter((part) => !isTextPart(part));
  return { ...prompt, text: patch.text, parts: [{ type: "text", text: patch.text }, ...others] };
}

/** Text as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

export function outputOf(result: unknown): string {
  return asText(isObject(result) && "output" in result ? result.output : result);
}

/** The other forms go, since they would still hold what a hook has taken out. */
export function withOutput(result: string | ToolOutput, output: string): string | ToolOutput {
  if (typeof result === "string") return output;
  if (output === outputOf(result)) return result;
  const { failed, title, metadata } = result;
  return { output, failed, title, metadata };
}

function isTextPart(part: unknown): part is Part & { text: string } {
  return isObject(part) && part.type === "text" && typeof part.text === "string";
}
