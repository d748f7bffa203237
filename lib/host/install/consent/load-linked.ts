import { changedFiles } from "../../../format/compare.ts";
import type { Capability, Diagnostic } from "../../../format/model.ts";
import { runnableOf, type Runnable } from "../../../format/plugin/runnable.ts";
import type { Snapshot } from "../../../format/stored.ts";
import { readLinked } from "../fetch/read-linked.ts";
import { isSame } from "../state/is-same.ts";
import type { LockedEntry, State } from "../state/state.ts";
import { leftOutOf, type Loaded } from "../store/loaded.ts";
import { readFromStore } from "../store/store.ts";
import { isDeveloping } from "./approval.ts";

/** A link's folder as it is now, and whether the approval covers that. */
export async function loadLinked(
  home: string,
  state: State,
  entry: LockedEntry,
  approval: Snapshot,
): Promise<{ plugin: Runnable; root: string; isCovered: boolean; leftOut?: Diagnostic }> {
  const linked = await readLinked(state.files.folder, entry.locked.source ?? "", entry.id);
  // In its own folder such a link would work, and no approval has seen where it leads.
  const [leftOut] = isDeveloping(entry) ? [] : leftOutOf(linked);
  const isCovered = !leftOut && coversFolder(home, entry, approval, linked);
  return { plugin: runnableOf(linked), root: linked.root, isCovered, leftOut };
}

/** Text is always live. So is code for the user who is developing it. */
function coversFolder(home: string, entry: LockedEntry, approval: Snapshot, linked: Loaded): boolean {
  const isDeveloper = isDeveloping(entry);
  const declared = ({ capabilities }: { capabilities: Capability[] }): Capability[] =>
    capabilities.filter(({ kind }) => !isDeveloper || kind !== "script");
  if (!isSame(declared(approval.locked), declared(linked.plugin))) return false;
  if (isDeveloper || approval.locked.release === linked.plugin.release) return true;
  const copy = readFromStore(home, approval.id, approval.locked);
  return copy !== null && !changedFiles(copy, linked).some(({ runs }) => runs);
}
