import { isDeepStrictEqual } from "node:util";

/** As they would be written: a key with no value is not there. */
export function isSame(a: unknown, b: unknown): boolean {
  const written = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  return a === b || isDeepStrictEqual(written(a), written(b));
}
