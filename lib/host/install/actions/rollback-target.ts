import type { Snapshot } from "../../../format/stored.ts";
import { lastHad } from "../consent/approval.ts";
import type { LockedEntry } from "../state/state.ts";

/** The plugin, then its dependencies. After a pull that the user has not taken in, it is what they still have. */
export function rollbackTarget(entry: LockedEntry): Snapshot[] | null {
  const had = lastHad(entry);
  if (entry.locked.unpinned) return null;
  return had && had.locked.release !== entry.locked.release && !had.locked.unpinned
    ? [had]
    : (entry.personal.previous ?? null);
}
