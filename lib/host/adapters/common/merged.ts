import type { JsonObject } from "../../../format/model.ts";

/** A copy in which later objects are laid over earlier ones, at every depth. Functions and instances are kept as they are. */
export function merged(...layers: unknown[]): JsonObject {
  const result = new Map<string, unknown>();
  for (const layer of layers.filter(isPlain))
    for (const [key, value] of Object.entries(layer))
      result.set(key, isPlain(value) ? merged(result.get(key), value) : copyOf(value));
  return Object.fromEntries(result);
}

function copyOf(value: unknown): unknown {
  return Array.isArray(value) ? value.map(copyOf) : isPlain(value) ? merged(value) : value;
}

function isPlain(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
