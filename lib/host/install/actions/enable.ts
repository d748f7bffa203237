import { dependenciesFirst } from "../../../format/dependencies.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Configuration, Consenting, Host } from "../../types.ts";
import { isApproved } from "../consent/approval.ts";
import { findDiscovered, notOurs, switchDiscovered } from "../discovery/manage.ts";
import { applyPlan, completePlan } from "../plan/apply-plan.ts";
import { edgesOf } from "../plan/graph.ts";
import { approvedBy, planAnswers, planClosure, planConfiguration } from "../plan/plan-enable.ts";
import { planning } from "../plan/plan.ts";
import { findPlugin, locatePlugin, requireLocked } from "../state/find-plugin.ts";
import { isLocked, requireTrust } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { describe, describeAll } from "./describe.ts";

export async function enablePlugin(
  workspace: Workspace,
  typed: string,
  options: Configuration & Consenting,
): ReturnType<Host["enable"]> {
  const sighting = await findDiscovered(workspace, typed, options.scope);
  if (sighting && Object.keys({ ...options.settings, ...options.components }).length > 0)
    throw notOurs(sighting.found, "configure");
  if (sighting) return { ...(await switchDiscovered(workspace, sighting, true)), dependencies: [] };
  const found = await locatePlugin(workspace, typed, options.scope);
  return planning(workspace, found.state, async (plan) => {
    requireTrust(plan.state);
    const { entry } = findPlugin([plan.state], typed);
    const id = nameKey(entry.id);
    const all = await planClosure(plan, [id], true);
    await completePlan(plan);
    planConfiguration(plan, id, options);
    await planAnswers(plan, all);
    // Switching a component on says nothing about a release that is waiting.
    const named = Object.keys(options.components ?? {}).length > 0 ? [] : [id];
    const { state } = await applyPlan(plan, { approves: approvedBy(plan, named, all), yes: options.yes });

    // Whatever this approved for the first time is given back, so that it can be shown.
    const isNew = (key: string): boolean => {
      const before = plan.state.plugins.get(key);
      const isSameRelease = before?.personal.approval?.locked.release === plan.seen.get(key)?.release;
      return (
        !isLocked(before) ||
        !before.wanted.enabled ||
        !isApproved(before) ||
        !isSameRelease ||
        before.personal.approval?.approved !== "seen"
      );
    };
    const needed = dependenciesFirst([id], (each) => edgesOf(state.plugins, each).map((edge) => edge.id)).slice(0, -1);
    return {
      ...describe(workspace.home, state, requireLocked(state.plugins.get(id) ?? entry)),
      dependencies: describeAll(workspace.home, state, needed.filter(isNew)),
    };
  });
}
