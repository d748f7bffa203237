import { PlugportError } from "../../../format/errors.ts";
import type { Capability, Diagnostic } from "../../../format/model.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import type { Snapshot } from "../../../format/stored.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { isSame } from "../state/is-same.ts";
import { isLocked, type Entry, type LockedEntry, type State } from "../state/state.ts";
import { pluginFolder } from "../store/layout.ts";
import { leftOutOf, type Loaded } from "../store/loaded.ts";
import { loadPlugin, readFromStore } from "../store/store.ts";
import { isApproved, isDeveloping } from "./approval.ts";
import { changedFiles } from "./compare.ts";

export interface Approved {
  plugin: Plugin;
  root: string;
  approval: Snapshot;
  /** Says that something newer is waiting for the user. */
  warning: Diagnostic | null;
}

/**
 * What may run of a plugin: the release that this user approved, whatever the lockfile or a linked folder has come to
 * hold since. `onRead` hears what the files declare, even if they may not run.
 */
export async function loadApproved(
  home: string,
  state: State,
  entry: Entry,
  onRead: (capabilities: Capability[]) => void = () => {},
): Promise<Approved> {
  const {
    id,
    personal: { approval },
  } = entry;
  const notApproved = new PlugportError(
    "not-approved",
    `You have not approved what ${id} runs.`,
    state.trusted ? "Run `plugport sync`, which shows it and asks." : "Run `plugport trust yes`.",
  );
  if (!approval) throw notApproved;

  const isCurrent = isLocked(entry) && isApproved(entry);
  let leftOut: Diagnostic | undefined;
  if (isCurrent && entry.locked.unpinned) {
    const linked = await (
      await import("../fetch/read-linked.ts")
    ).readLinked(state.files.folder, entry.locked.source ?? "", id);
    onRead(linked.plugin.capabilities);
    // In its own folder such a link would work, and no approval has seen where it leads.
    [leftOut] = isDeveloping(entry) ? [] : leftOutOf(linked);
    if (!leftOut && coversFolder(home, entry, approval, linked))
      return { plugin: linked.plugin, root: linked.root, approval, warning: null };
  }
  const { plugin } = loadPlugin(home, approval.id, approval.locked);
  onRead(plugin.capabilities);
  if (approval.approved !== "seen" && !isSame(plugin.capabilities, approval.locked.capabilities)) throw notApproved;

  const waiting = (why: string, hint: string): Diagnostic => ({
    severity: "warning",
    code: "not-approved",
    message: `${id}@${approval.locked.version} runs as you approved it. ${why}`,
    hint,
  });
  let warning: Diagnostic | null = null;
  if (!isCurrent) warning = waiting("The project's files have changed it since.", SYNC_HINT);
  else if (leftOut) warning = waiting(`It cannot run from its folder, where ${leftOut.message}`, leftOut.hint);
  else if (entry.locked.unpinned)
    warning = waiting("What its folder runs has changed since.", `Run \`plugport update ${id}\`.`);
  return { plugin, root: pluginFolder(home, approval.id, approval.locked), approval, warning };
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
