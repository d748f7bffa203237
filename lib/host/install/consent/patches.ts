import { structuredPatch } from "diff";
import { ENTRY_FILE } from "../../../format/marketplace/locations.ts";
import type { Snapshot } from "../../../format/stored.ts";
import { decodeText } from "../../../format/text.ts";
import type { Change } from "../../types.ts";
import type { Loaded } from "../store/loaded.ts";
import { readFromStore } from "../store/store.ts";

const LARGEST_BYTES = 512 * 1024;
/** Comparing takes the square of this, at worst. */
const MOST_EDITS = 2000;

export function withPatches(home: string, change: Change, before: Snapshot | null, after: Snapshot): Change {
  if (!before || !change.files?.length) return change;
  const [old, next] = [before, after].map(({ id, locked }) => readFromStore(home, id, locked));
  if (!old || !next) return change;
  return { ...change, files: change.files.map((file) => ({ ...file, patch: patchOf(file.path, old, next) })) };
}

function patchOf(path: string, old: Loaded, next: Loaded): string[] | null {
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

function textOf({ files, plugin }: Loaded, path: string): string | null {
  const bytes = files.get(path)?.bytes;
  if (bytes && (bytes.length > LARGEST_BYTES || bytes.includes(0))) return null;
  return (path === ENTRY_FILE ? `${JSON.stringify(plugin.entry, null, 2)}\n` : "") + (bytes ? decodeText(bytes) : "");
}
