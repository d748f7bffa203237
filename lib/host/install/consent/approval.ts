import type { LockedPlugin, Snapshot } from "../../../format/stored.ts";
import { isSame } from "../state/is-same.ts";
import { snapshotOf, type Entry, type LockedEntry } from "../state/state.ts";

/** Whether the user's approval is of what the two shared files now say. A link's folder is checked when it is loaded. */
export function isApproved({ wanted, locked, personal: { approval } }: LockedEntry): boolean {
  if (!approval || !isSame(approval.wanted.settings ?? {}, wanted.settings ?? {})) return false;
  if (locked.unpinned) return approval.locked.source === locked.source;
  return (
    !approval.locked.unpinned &&
    approval.locked.release === locked.release &&
    isSame(approval.locked.packages, locked.packages) &&
    (approval.approved === "seen" || isSame(approval.locked.capabilities, locked.capabilities))
  );
}

/** `seen` is the release as it was read from its own files. */
export function withApproval(entry: LockedEntry, seen: LockedPlugin = entry.locked): LockedEntry {
  const { personal, locked } = entry;
  const approval = snapshotOf({ ...entry, locked: seen }, "seen");
  const developing = personal.developing && { ...personal.developing, release: locked.release };
  return { ...entry, personal: { ...personal, approval, developing } };
}

/** Whether the user made this link, and nobody else has moved its record in the lockfile since. */
export function isDeveloping({ locked, personal: { developing } }: Entry): boolean {
  return developing !== undefined && developing.source === locked?.source && developing.release === locked.release;
}

/** The plugin as this user last had it, whatever a pull has brought since. */
export function lastHad(entry: Entry): Snapshot | null {
  const { wanted, locked, personal } = entry;
  return (
    (wanted.enabled ? personal.approval : null) ?? personal.installed ?? (locked && snapshotOf({ ...entry, locked }))
  );
}
