import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { versionCandidates } from "../../../format/version.ts";
import { keepRelease, type Kept } from "../fetch/keep-release.ts";
import { obtainRelease } from "../fetch/obtain-release.ts";
import { inSession, type Session } from "../fetch/session.ts";
import { readState } from "../state/read-state.ts";
import { requireReadable, type Entries, type LockedEntry, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { addsUp } from "../store/adds-up.ts";
import type { Loaded } from "../store/loaded.ts";

/** One change to one scope, worked out with no lock held. Ids are in lower case. */
export interface Plan {
  session: Session;
  state: State;
  /** The plugins as they will be. */
  draft: Entries;
  /** The releases that are whole in the store, as their own files describe them. */
  seen: Map<string, LockedPlugin>;
  /** Those of them that had to be written. */
  written: Set<string>;
  /** The former id of each plugin that moves to a new name. */
  renames: Map<string, string>;
}

/** Another process changed what the plan was built on. */
export class Overtaken extends Error {}

/** Works from `first`, and again from a fresh state each time that it is overtaken. By then the store holds what it needs. */
export async function planning<T>(
  workspace: Workspace,
  first: State,
  work: (plan: Plan) => Promise<T>,
  offline = false,
): Promise<T> {
  for (let known: State | null = first; ; known = null) {
    const state = known ?? (await readState(workspace, first.scope));
    requireReadable(state);
    const start = (session: Session): Promise<T> =>
      work({ session, state, draft: new Map(state.plugins), seen: new Map(), written: new Set(), renames: new Map() });
    try {
      return await inSession(workspace, state, start, offline);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}

export function note({ seen, written }: Plan, { id, locked, wasStored }: Kept): LockedPlugin {
  seen.set(nameKey(id), locked);
  if (!wasStored) written.add(nameKey(id));
  return locked;
}

/** Makes the store hold a plugin as it is locked, or a linked one as its folder is now. */
export async function bring(plan: Plan, { id, locked }: LockedEntry): Promise<LockedPlugin> {
  const known = plan.seen.get(nameKey(id));
  if (known) return known;
  if (!locked.unpinned && !addsUp(locked)) {
    const message = `The record of ${id} in plugport.lock has been edited: it does not match its own release hash.`;
    throw new PlugportError(
      "release-mismatch",
      message,
      "Restore the file from git, or delete the record and run `plugport sync`.",
    );
  }
  if (!locked.unpinned) return note(plan, await obtainRelease(plan.session, id, locked, locked));
  const { readLinked } = await import("../fetch/read-linked.ts");
  return keepLink(
    plan,
    id,
    locked.source ?? "",
    await readLinked(plan.session.folder, locked.source ?? "", id),
    locked,
  );
}

/** The store gets a copy, which is what an approval is of, and what later changes are compared with. */
export async function keepLink(
  plan: Plan,
  id: string,
  source: string,
  loaded: Loaded,
  earlier: LockedPlugin | null,
): Promise<LockedPlugin> {
  const [version = ""] = versionCandidates(loaded.plugin.declaredVersion, loaded.plugin.release);
  const origin = { version, requested: source, source, unpinned: true } as const;
  return note(plan, { ...(await keepRelease(plan.session, id, loaded, origin, earlier)), wasStored: true });
}
