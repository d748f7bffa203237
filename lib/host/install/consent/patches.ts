import { patchOf } from "../../../format/patch.ts";
import type { Snapshot } from "../../../format/stored.ts";
import type { Change } from "../../types.ts";
import { readFromStore } from "../store/store.ts";

export function withPatches(home: string, change: Change, before: Snapshot | null, after: Snapshot): Change {
  if (!before || !change.files?.length) return change;
  const [old, next] = [before, after].map(({ id, locked }) => readFromStore(home, id, locked));
  if (!old || !next) return change;
  return { ...change, files: change.files.map((file) => ({ ...file, patch: patchOf(file.path, old, next) })) };
}
