import { PlugportError } from "../../../format/errors.ts";
import type { Diagnostic } from "../../../format/model.ts";
import type { Runnable } from "../../../format/plugin/runnable.ts";
import type { Snapshot } from "../../../format/stored.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { isSame } from "../state/is-same.ts";
import { isLocked, type Entry, type State } from "../state/state.ts";
import { pluginFolder } from "../store/layout.ts";
import type { Lease } from "../store/lease.ts";
import { loadRunnable } from "../store/load-runnable.ts";
import { isApproved } from "./approval.ts";

export interface Approved {
  plugin: Runnable;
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
  { lease = null, onRead }: { lease?: Lease | null; onRead?: (plugin: Runnable) => void } = {},
): Promise<Approved> {
  const {
    id,
    personal: { approval },
  } = entry;
  const notApproved = (): PlugportError =>
    new PlugportError(
      "not-approved",
      `You have not approved what ${id} runs.`,
      state.trusted ? "Run `plugport sync`, which shows it and asks." : "Run `plugport trust yes`.",
    );
  if (!approval) throw notApproved();

  const isCurrent = isLocked(entry) && isApproved(entry);
  let leftOut: Diagnostic | undefined;
  if (isCurrent && entry.locked.unpinned) {
    const linked = await (await import("./load-linked.ts")).loadLinked(home, state, entry, approval);
    onRead?.(linked.plugin);
    if (linked.isCovered) return { plugin: linked.plugin, root: linked.root, approval, warning: null };
    ({ leftOut } = linked);
  }
  const plugin = await loadRunnable(home, approval.id, approval.locked, lease);
  onRead?.(plugin);
  if (approval.approved !== "seen" && !isSame(plugin.capabilities, approval.locked.capabilities)) throw notApproved();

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
