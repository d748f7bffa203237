import { PlugportError } from "../format/errors.ts";

/** Reads KEY=VALUE pairs. What is not one is never repeated, since it may be a secret. */
export function parseAssignments(pairs: string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf("=");
      if (at > 0) return [pair.slice(0, at).trim(), pair.slice(at + 1)];
      throw new PlugportError("invalid-setting", "A setting is given with no key.", "Write --set KEY=VALUE.");
    }),
  );
}
