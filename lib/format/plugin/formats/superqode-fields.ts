import type { JsonNode } from "../../json/json-node.ts";

/** SuperQode cuts the text of all injectors at this length. */
export const MOST_INJECTED = 16_000;

export function handlerOf(item: JsonNode): JsonNode {
  return item.get(item.get("handler").exists || !item.get("target").exists ? "handler" : "target");
}

/** Keys of two words have a second spelling. SuperQode passes over an empty list under the first. */
export function field(manifest: JsonNode, key: string): JsonNode {
  return manifest.get(manifest.get(key).items().length > 0 ? key : camelCase(key));
}

export function camelCase(key: string): string {
  return key.replace(/_(\w)/, (_, letter: string) => letter.toUpperCase());
}
