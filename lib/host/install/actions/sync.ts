import { capabilityKey, difference } from "../../../format/compare.ts";
import { hexOf } from "../../../format/digest.ts";
import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { compareText, plural, quote } from "../../../format/text.ts";
import type { InstalledPlugin, Problem, SyncOptions, SyncResult } from "../../types.ts";
import { withdrawalsOf } from "../consent/withdrawals.ts";
import { listDiscovered } from "../discovery/manage.ts";
import { survey } from "../discovery/survey.ts";
import { applyPlan, completePlan } from "../plan/apply-plan.ts";
import { breachesOf } from "../plan/graph.ts";
import { planAnswers } from "../plan/plan-enable.ts";
import { planDependencies } from "../plan/plan-registry.ts";
import { planUpdate } from "../plan/plan-update.ts";
import { bring, planning, type Plan } from "../plan/plan.ts";
import { learnStandings } from "../policy/learn-standings.ts";
import { gateProblems } from "../policy/problems.ts";
import { subjectOf } from "../policy/subject.ts";
import { changeState } from "../state/change-state.ts";
import { driftOf, sharedFaultsOf } from "../state/drift.ts";
import { isSame } from "../state/is-same.ts";
import { readStates } from "../state/read-state.ts";
import { isLocked, put, requireTrust, type Entry, type LockedEntry } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { describeAll } from "./describe.ts";

const MOST_NAMED = 5;
const FROZEN_HINT = "Run `plugport sync` without --frozen, and commit plugport.lock.";

export async function syncPlugins(workspace: Workspace, options: SyncOptions): Promise<SyncResult> {
  const all = await readStates(workspace, options.scope);
  const states = all.filter(({ bytes, damage }) => bytes.wanted ?? bytes.locked ?? damage.length > 0);
  if (options.frozen && states.length === 0) {
    const message = `There is no plugport.json or plugport.lock in ${workspace.project}.`;
    throw new PlugportError(
      "not-locked",
      message,
      "Run it in the project's folder, and check that both files are committed.",
    );
  }
  const result: SyncResult = { plugins: [], moves: [], restored: [], notices: [] };
  for (const state of states) {
    const own = await planning(workspace, state, (plan) => syncScope(plan, options), options.offline);
    result.plugins.push(...own.plugins);
    result.moves.push(...own.moves);
    result.restored.push(...own.restored);
    result.notices.push(...own.notices);
  }
  const { plugins: discovered } = await survey(workspace, all, true);
  if (discovered.some(({ format }) => format === "kodine") || all.some(({ kodine }) => Object.keys(kodine).length > 0))
    result.restored.push(...(await (await import("../discovery/sync-kodine.ts")).syncKodine(workspace, options)));
  if (discovered.length > 0) {
    const now = await readStates(workspace);
    result.plugins.push(
      ...(await listDiscovered(
        workspace,
        now,
        now.filter(({ scope }) => scope === (options.scope ?? scope)),
      )),
    );
  }
  await requireNoRefusal(workspace, result.plugins);
  return result;
}

async function requireNoRefusal(workspace: Workspace, synced: InstalledPlugin[]): Promise<void> {
  const discovered = synced.filter(({ foundIn }) => foundIn);
  const problems = gateProblems(workspace.home, await readStates(workspace), discovered).filter(
    ({ plugin, scope }) => plugin === null || synced.some((each) => each.id === plugin && each.scope === scope),
  );
  // It may be missing from a scope that this command was not meant to restore.
  const isMissing = ({ code }: Problem): boolean => code === "policy-required";
  for (const { code, message, hint } of problems.filter(isMissing))
    workspace.options.onWarning?.({ severity: "warning", code, message, hint });
  const [first, ...others] = problems.filter((problem) => !isMissing(problem));
  const more = others.length > 0 ? ` \`plugport audit\` shows ${plural(others.length, "more", "more")}.` : "";
  if (first) throw new PlugportError(first.code, first.message, first.hint + more);
}

async function syncScope(plan: Plan, { frozen = false, yes }: SyncOptions): Promise<SyncResult> {
  const { session, state, draft } = plan;
  const typo = state.damage.find(({ isTyped }) => isTyped);
  if (typo) throw new PlugportError(typo.code, typo.message, typo.hint);
  const isDamaged = state.damage.some(({ file }) => file !== "personal");
  const faults = sharedFaultsOf(state);
  if (frozen && faults.length > 0) throw outdated(faults, isDamaged);
  if (faults.length > 0) requireTrust(state);
  // Restoring what is locked runs nothing and approves nothing, so it takes no trust.
  const keepsFiles = frozen || !state.trusted;

  if (!session.offline) await learnStandings(plan);
  const gate = session.gate();
  // What is refused is left out, and holds up no other.
  const agreed = [...draft.values()]
    .filter(isLocked)
    .filter((entry) => driftOf(entry) === null && !gate.refusalOf(subjectOf(entry, state.scope)));
  const drifted = [...draft.values()].filter((entry) => driftOf(entry) !== null);
  await session.lease.hold(agreed.map(({ locked }) => hexOf(locked.release)));
  await session.each(agreed, async (entry) => {
    const real = await bring(plan, entry);
    if (real.unpinned) return;
    if (keepsFiles) requireFaithful(entry, real);
    else put(draft, { ...entry, locked: real });
  });
  if (keepsFiles) {
    const [breach] = breachesOf(draft);
    if (breach) throw new PlugportError(breach.error.code, breach.error.message, FROZEN_HINT);
  } else {
    await planDrifted(plan, drifted);
    await completePlan(plan);
  }

  const ids = (): string[] => [...draft.keys()].toSorted(compareText);
  const restored = agreed.filter(({ id }) => plan.written.has(nameKey(id))).map(({ id }) => id);
  if (!state.trusted) {
    // This is how `gc` learns of the project. A damaged record stays so until the user has said again whether to trust.
    if (state.damage.length === 0)
      await changeState(session, state.scope, () => {}, { known: state, personalOnly: true });
    return { plugins: describeAll(session.home, state, ids()), moves: [], restored, notices: [] };
  }
  if (!frozen) await planAnswers(plan, ids());
  const applied = await applyPlan(plan, { yes, sharedFiles: frozen ? "untouched" : "tidied" });
  return {
    plugins: describeAll(session.home, applied.state, ids()),
    moves: applied.moves,
    restored,
    notices: withdrawalsOf(state),
  };
}

/** A record that lacks only its origin takes it from the lockfile, and keeps its release. */
async function planDrifted(plan: Plan, drifted: Entry[]): Promise<void> {
  const open: Entry[] = [];
  for (const entry of drifted) {
    const { wanted, locked } = entry;
    const hasOrigin = wanted.registry !== undefined || wanted.source !== undefined;
    const whole = hasOrigin
      ? entry
      : { ...entry, wanted: { ...wanted, registry: locked?.registry, source: locked?.requested } };
    // So does one that only names another registry, which must then have the same content.
    const moved =
      locked && whole.wanted.registry && locked.registry
        ? { ...whole, locked: { ...locked, registry: whole.wanted.registry } }
        : whole;
    if (isLocked(moved) && driftOf(moved) === null) put(plan.draft, { ...moved, locked: await bring(plan, moved) });
    else open.push(whole);
  }
  for (const entry of open) put(plan.draft, entry);
  if (open.length > 0) await planUpdate(plan, open);
  else await planDependencies(plan, plan.draft.keys());
}

/** A reviewer goes by the lockfile, so it may not say less than the files hold. */
function requireFaithful({ id, locked }: LockedEntry, real: LockedPlugin): void {
  const [hidden] = difference(locked.capabilities, real.capabilities, capabilityKey).added;
  const untold = [
    hidden && `the ${hidden.kind} ${quote(hidden.detail)}`,
    !isSame(locked.dependencies, real.dependencies) && "its dependencies",
    !isSame(locked.packages, real.packages) && "its packages",
  ].find(Boolean);
  if (untold)
    throw new PlugportError(
      "lock-outdated",
      `plugport.lock does not match the files of ${id}: it leaves out ${untold}.`,
      FROZEN_HINT,
    );
}

function outdated(faults: string[], isDamaged: boolean): PlugportError {
  const more = faults.length > MOST_NAMED ? `; and ${plural(faults.length - MOST_NAMED, "more", "more")}` : "";
  const what = isDamaged ? "The project's files are damaged" : "plugport.json and plugport.lock disagree";
  return new PlugportError("lock-outdated", `${what}: ${faults.slice(0, MOST_NAMED).join("; ")}${more}.`, FROZEN_HINT);
}
