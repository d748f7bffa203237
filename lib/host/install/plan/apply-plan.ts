// Every command that moves or enables a plugin ends here, so none can skip the dependencies, the consent or the rollback.
import { nameKey } from "../../../format/identity.ts";
import type { LockedPlugin, Snapshot } from "../../../format/stored.ts";
import { compareText } from "../../../format/text.ts";
import type { Change, Move } from "../../types.ts";
import { isApproved, isDeveloping, lastHad, withApproval } from "../consent/approval.ts";
import { compareReleases, isSameVersion } from "../consent/compare.ts";
import { ConsentError } from "../consent/consent-error.ts";
import { requirePassage } from "../policy/gate.ts";
import { subjectOf } from "../policy/subject.ts";
import { changeState } from "../state/change-state.ts";
import { isSame } from "../state/is-same.ts";
import {
  isLocked,
  put,
  requireReadable,
  requireTrust,
  snapshotOf,
  type Entry,
  type LockedEntry,
  type State,
} from "../state/state.ts";
import { placeLinkedPackages, warnOfSettings } from "./after-commit.ts";
import { dropOrphans, requireWhole, withDependencies } from "./graph.ts";
import { bring, Overtaken, type Plan } from "./plan.ts";

export interface Terms {
  /** The plugins that the user is enabling, and so approves. */
  approves?: Set<string>;
  /** Asks about a disabled plugin too. */
  asksOfAll?: boolean;
  yes?: boolean;
  /** For `sync`: the lockfile is to be put right, or else the two shared files are not to be written at all. */
  sharedFiles?: "tidied" | "untouched";
}

/** Completes the draft: what an enabled plugin needs is enabled and in the store, and what nothing needs is gone. */
export async function completePlan(plan: Plan): Promise<void> {
  const { draft, session } = plan;
  dropOrphans(draft);
  requireWhole(draft, touchedBy(plan));
  const enabled = [...plan.seen.keys()].filter((id) => draft.get(id)?.wanted.enabled);
  const needed = [...withDependencies(draft, enabled)].map((id) => draft.get(id)).filter(isLocked);
  const lacking = needed.filter(({ id, wanted }) => !wanted.enabled || !plan.seen.has(nameKey(id)));
  await session.each(lacking, async (entry) => {
    await bring(plan, entry);
    put(draft, { ...entry, wanted: { ...entry.wanted, enabled: true } });
  });
}

/** Takes a completed plan, asks what must be asked, and commits all of it or none. */
export async function applyPlan(plan: Plan, terms: Terms): Promise<{ state: State; moves: Move[] }> {
  const { session, state, draft, seen } = plan;
  requireAllowed(plan, terms);
  await obtainConsent(plan, terms);
  const moves: Move[] = [];
  const previousOf = historyOf(plan);
  for (const [id, release] of seen) {
    const entry = draft.get(id);
    if (!isLocked(entry)) continue;
    const before = earlierOf(plan, id);
    const had = before && lastHad(before);
    const from = before?.locked && isSameContent(before.locked, entry.locked) ? had?.locked : before?.locked;
    if (
      !before?.locked ||
      plan.renames.has(id) ||
      (from && !isSameContent(from, entry.locked) && (!from.unpinned || from === before.locked))
    ) {
      const sameVersion = isSameVersion(from ? { locked: from } : null, entry);
      moves.push({
        id: entry.id,
        ...(plan.renames.has(id) && { formerId: before?.id }),
        scope: state.scope,
        from: from?.version ?? null,
        to: entry.locked.version,
        sameVersion,
      });
    }
    // Getting the packages that a release lacked is nothing to roll back.
    const isMend = had?.locked.release === release.release && !had.locked.packages;
    const hasMoved = had && !had.locked.unpinned && !isMend && !isSameContent(had.locked, release);
    const kept = hasMoved ? { ...entry, personal: { ...entry.personal, previous: previousOf(id) } } : { ...entry };
    put(draft, kept.wanted.enabled ? withApproval(kept, release) : kept);
  }
  const renamed = new Set(plan.renames.values());
  for (const [id, entry] of state.plugins)
    if (!draft.has(id) && !renamed.has(id))
      moves.push({
        id: entry.id,
        scope: state.scope,
        from: entry.locked?.version ?? null,
        to: null,
        sameVersion: false,
      });

  const touched = touchedBy(plan);
  const commit = (fresh: State): State => {
    requireTrust(fresh);
    requireReadable(fresh);
    for (const id of touched) {
      if (!isSame(fresh.plugins.get(id), state.plugins.get(id))) throw new Overtaken();
      const entry = draft.get(id);
      if (entry) put(fresh.plugins, entry);
      else fresh.plugins.delete(id);
      fresh.absent.delete(id);
    }
    if (terms.sharedFiles)
      for (const [id, personal] of fresh.absent) fresh.absent.set(id, { ...personal, installed: undefined });
    if (fresh.bytes !== state.bytes) requireWhole(fresh.plugins, touched);
    return fresh;
  };
  const options = {
    known: state,
    tidies: terms.sharedFiles === "tidied",
    personalOnly: terms.sharedFiles === "untouched",
  };
  const after = await changeState(session, state.scope, commit, options);
  await placeLinkedPackages(plan);
  warnOfSettings(plan);
  return { state: after, moves: moves.toSorted((a, b) => compareText(a.id, b.id)) };
}

/** How each plugin of the plan differs from what `baseline` gives for it. Undefined there leaves it out. */
export async function changesOf(
  plan: Plan,
  baseline: (entry: LockedEntry, before: Entry | undefined) => Snapshot | null | undefined,
  isShown: (change: Change) => boolean,
): Promise<Change[]> {
  const { session, state, draft, seen } = plan;
  const changes: Change[] = [];
  for (const [id, locked] of [...seen].toSorted(([a], [b]) => compareText(a, b))) {
    const entry = draft.get(id);
    const before = isLocked(entry) ? baseline(entry, earlierOf(plan, id)) : undefined;
    if (!entry || before === undefined) continue;
    const after = snapshotOf({ ...entry, locked });
    const change = compareReleases(session.home, state.scope, before, after);
    if (isShown(change))
      changes.push((await import("../consent/patches.ts")).withPatches(session.home, change, before, after));
  }
  return changes;
}

/** What is new here, or is being enabled. */
function requireAllowed({ session, state, draft, seen }: Plan, { approves }: Terms): void {
  const gate = session.gate();
  for (const [key, release] of seen) {
    const [entry, before] = [draft.get(key), state.plugins.get(key)];
    if (!isLocked(entry)) continue;
    const isEnabling = approves?.has(key) === true || (entry.wanted.enabled && !before?.wanted.enabled);
    if (isEnabling || before?.locked?.release !== entry.locked.release)
      requirePassage(gate, subjectOf({ id: entry.id, locked: release }, state.scope));
  }
}

async function obtainConsent(plan: Plan, { approves, asksOfAll, yes }: Terms): Promise<void> {
  if (yes) return;
  const baseline = ({ id, wanted, personal }: LockedEntry, before: Entry | undefined): Snapshot | null | undefined => {
    if (approves?.has(nameKey(id))) return undefined;
    if (wanted.enabled) return personal.approval ?? null;
    if (!asksOfAll) return undefined;
    return isLocked(before) ? snapshotOf(before) : null;
  };
  // A new dependency that is disabled and declares nothing changes nothing that runs.
  const isAsked = ({ id, needsConsent, from, capabilities }: Change): boolean =>
    needsConsent &&
    (from !== null || capabilities.added.length > 0 || plan.draft.get(nameKey(id))?.wanted.enabled === true);
  // A developer's edits to code run already. Only `update` is a request to look them over.
  const isLive = ({ id, capabilities, packages, settings }: Change): boolean => {
    const before = plan.state.plugins.get(nameKey(id));
    const declared = [...capabilities.added, ...capabilities.removed].filter(({ kind }) => kind !== "script");
    return (
      !asksOfAll &&
      isLocked(before) &&
      isDeveloping(before) &&
      isApproved(before) &&
      [...declared, ...packages.added, ...settings].length === 0
    );
  };
  const changes = await changesOf(plan, baseline, (change) => isAsked(change) && !isLive(change));
  const { confirm } = plan.session.options;
  if (changes.length > 0 && (await confirm?.(changes)) !== true) throw new ConsentError(changes, confirm !== undefined);
}

function isSameContent(a: LockedPlugin, b: LockedPlugin): boolean {
  return a.release === b.release && isSame(a.packages, b.packages);
}

function earlierOf({ state, renames }: Plan, id: string): Entry | undefined {
  return state.plugins.get(renames.get(id) ?? id);
}

/** Gives a plugin as the user last had it, then the dependencies that it had then. */
function historyOf({ state, renames }: Plan): (id: string) => Snapshot[] {
  const had = new Map(Array.from(state.plugins, ([key, entry]) => [key, lastHad(entry)]));
  for (const [key, { installed }] of state.absent) had.set(key, installed ?? null);
  const entries = new Map(
    [...had].flatMap(([key, snapshot]) => (snapshot ? [[key, { ...snapshot, personal: {} }]] : [])),
  );
  return (id) => [...withDependencies(entries, [renames.get(id) ?? id])].flatMap((key) => had.get(key) ?? []);
}

function touchedBy({ state, draft }: Plan): Set<string> {
  return new Set([...state.plugins.keys(), ...draft.keys()].filter((id) => draft.get(id) !== state.plugins.get(id)));
}
