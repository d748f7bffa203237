import { visit } from "jsonc-parser";
import type { Diagnostics } from "../diagnostics.ts";
import { quote } from "../text.ts";
import type { JsonNode } from "./json-node.ts";

/** JSON keeps a repeated key's last value and drops the others in silence. */
export function warnOfRepeatedKeys(document: JsonNode, diagnostics: Diagnostics): void {
  const { value, origin } = document;
  if (!origin.written || countKeys(value) === origin.written.keys) return;
  const open: Set<string>[] = [];
  visit(origin.written.text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, line, column) {
      if (open.at(-1)?.has(key) && !key.startsWith("//")) {
        const at = { file: document.place.file, line: line + 1, column: column + 1, found: quote(key) };
        diagnostics.warn(
          "repeated-key",
          `${quote(key)} is written twice, and only the last counts.`,
          "Merge the two.",
          at,
        );
      }
      open.at(-1)?.add(key);
    },
  });
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const children = Object.values(value);
  return children.reduce((sum: number, child) => sum + countKeys(child), Array.isArray(value) ? 0 : children.length);
}
