import { structuredPatch } from "diff";
import type { Compared } from "./compare.ts";
import { ENTRY_FILE } from "./marketplace/locations.ts";
import { decodeText } from "./text.ts";

const LARGEST_BYTES = 512 * 1024;
/** Comparing takes the square of this, at worst. */
const MOST_EDITS = 2000;

/** A unified diff's lines. Null for a file that is large or not text. */
export function patchOf(path: string, old: Compared, next: Compared): string[] | null {
  const [was, is] = [textOf(old, path), textOf(next, path)];
  if (was === null || is === null) return null;
  const [wasExecutable, isExecutable] = [old, next].map(({ files }) => files.get(path)?.executable);
  const mode =
    wasExecutable === !isExecutable && next.files.has(path)
      ? [`\\ It is ${isExecutable ? "now" : "no longer"} executable`]
      : [];
  const hunks = structuredPatch("", "", was, is, "", "", { context: 2, maxEditLength: MOST_EDITS })?.hunks;
  const lines = hunks?.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return lines ? [...mode, ...lines] : null;
}

function textOf({ files, plugin }: Compared, path: string): string | null {
  const bytes = files.get(path)?.bytes;
  if (bytes && (bytes.length > LARGEST_BYTES || bytes.includes(0))) return null;
  return (path === ENTRY_FILE ? `${JSON.stringify(plugin.entry, null, 2)}\n` : "") + (bytes ? decodeText(bytes) : "");
}
