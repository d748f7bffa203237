import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Snapshot } from "../../../format/stored.ts";
import type { Consenting, Move } from "../../types.ts";
import { lastHad } from "../consent/approval.ts";
import { applyPlan, completePlan } from "../plan/apply-plan.ts";
import { edgesOf, isMet } from "../plan/graph.ts";
import { bring, planning, type Plan } from "../plan/plan.ts";
import { findPlugin, locatePlugin, requireLocked } from "../state/find-plugin.ts";
import { isSame } from "../state/is-same.ts";
import { isLocked, put, requireTrust } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { rollbackTarget } from "./rollback-target.ts";

/** Dependencies go back only as far as the earlier release needs. Rolling back twice ends where it began. */
export async function rollbackPlugin(workspace: Workspace, typed: string, { scope, yes }: Consenting): Promise<Move[]> {
  const { state } = await locatePlugin(workspace, typed, scope);
  return planning(workspace, state, async (plan) => {
    requireTrust(plan.state);
    const entry = requireLocked(findPlugin([plan.state], typed).entry);
    const [target, ...dependencies] = rollbackTarget(entry) ?? [];
    if (!target) {
      const why = entry.locked.unpinned
        ? "is linked, so it is whatever its folder holds"
        : "has had no other release here";
      const hint = entry.locked.unpinned
        ? "Use the folder's own history."
        : `Name a version: \`plugport install ${entry.id}@VERSION\`.`;
      throw new PlugportError("no-rollback", `${entry.id} ${why}.`, hint);
    }
    const id = nameKey(target.id);
    if (id !== nameKey(entry.id)) {
      plan.draft.delete(nameKey(entry.id));
      plan.renames.set(id, nameKey(entry.id));
    }
    const approves = new Set<string>();
    const returning = new Set([target]);
    for (const snapshot of returning) {
      if (await restore(plan, snapshot)) approves.add(nameKey(snapshot.id));
      for (const edge of edgesOf(plan.draft, nameKey(snapshot.id))) {
        const had = isMet(edge) ? undefined : dependencies.find((dependency) => nameKey(dependency.id) === edge.id);
        if (had) returning.add(had);
      }
    }
    await completePlan(plan);
    return (await applyPlan(plan, { approves, yes })).moves;
  });
}

/** True if the user has approved that release, and no setting that they have not seen comes with it. */
async function restore(plan: Plan, snapshot: Snapshot): Promise<boolean> {
  const id = nameKey(snapshot.id);
  const now = plan.state.plugins.get(plan.renames.get(id) ?? id);
  const { registry, source, version } = snapshot.wanted;
  const wanted = { ...(now ?? snapshot).wanted, registry, source, version, enabled: now?.wanted.enabled ?? false };
  const entry = { ...snapshot, wanted, personal: now?.personal ?? {} };
  put(plan.draft, { id: snapshot.id, wanted, locked: await bring(plan, entry), personal: entry.personal });
  const settings = isLocked(now) ? lastHad(now)?.wanted.settings : wanted.settings;
  return snapshot.approved === "seen" && isSame(settings, wanted.settings);
}
