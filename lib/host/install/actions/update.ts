import { nameKey } from "../../../format/identity.ts";
import { formatSource, parseSource } from "../../../format/source.ts";
import { exactVersion } from "../../../format/version.ts";
import type { InScope, UpdateOptions, UpdateResult } from "../../types.ts";
import { findDiscovered, notOurs } from "../discovery/manage.ts";
import { survey } from "../discovery/survey.ts";
import { applyPlan, completePlan } from "../plan/apply-plan.ts";
import { planUpdate } from "../plan/plan-update.ts";
import { planning } from "../plan/plan.ts";
import { findPlugin } from "../state/find-plugin.ts";
import { isRemote } from "../state/origin.ts";
import { readStates } from "../state/read-state.ts";
import { put, requireTrust, type Entry, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";

export async function updatePlugins(
  workspace: Workspace,
  typed: string | undefined,
  options: UpdateOptions,
): Promise<UpdateResult> {
  const sighting = typed === undefined ? null : await findDiscovered(workspace, typed, options.scope);
  if (sighting && (sighting.found.kind !== "npm" || exactVersion(sighting.found.place)))
    throw notOurs(sighting.found, "update");
  const first = sighting?.state ?? (await scopeToUpdate(workspace, typed, options));
  const result = sighting ? { moves: [], stays: [] } : await updateInstalled(workspace, first, typed, options);
  // Only what a runtime has pinned can be behind.
  if (!sighting && (typed !== undefined || !first.kodine.plugins)) return result;
  const named = sighting ? [sighting.found] : (await survey(workspace, [first], first.scope === "project")).plugins;
  const { updateDiscovered } = await import("../discovery/update-discovered.ts");
  return { ...result, moves: [...result.moves, ...(await updateDiscovered(workspace, first, named, options.yes))] };
}

function updateInstalled(
  workspace: Workspace,
  first: State,
  typed: string | undefined,
  options: UpdateOptions,
): Promise<UpdateResult> {
  return planning(workspace, first, async (plan) => {
    const targets = targetsIn(plan.state, typed).map((entry) => (options.latest ? withoutPin(entry) : entry));
    if (targets.length === 0) return { moves: [], stays: [] };
    requireTrust(plan.state);
    for (const entry of targets) put(plan.draft, entry);
    const stays = await planUpdate(plan, targets);
    await completePlan(plan);
    const { moves } = await applyPlan(plan, { asksOfAll: true, yes: options.yes });
    return { moves, stays: stays.filter(({ id }) => plan.draft.has(nameKey(id))) };
  });
}

/** The plugin's own scope. With none named, the project's, unless only the user has plugins. */
export async function scopeToUpdate(
  workspace: Workspace,
  typed: string | undefined,
  { scope }: InScope,
): Promise<State> {
  const states = await readStates(workspace, scope);
  if (typed !== undefined) return findPlugin(states, typed).state;
  return states.reduce((chosen, state) =>
    chosen.plugins.size === 0 && !chosen.kodine.plugins && chosen.damage.length === 0 ? state : chosen,
  );
}

export function targetsIn(state: State, typed: string | undefined): Entry[] {
  return typed === undefined ? [...state.plugins.values()] : [findPlugin([state], typed).entry];
}

function withoutPin(entry: Entry): Entry {
  const { source } = entry.wanted;
  const remote = source !== undefined && isRemote(source) ? parseSource(source) : null;
  // A branch is followed already, and only a look-up could tell it from a tag.
  const isNumbered = remote && "ref" in remote && /^[0-9a-f]{40}$|\d+\.\d+|^v\d+$/.test(remote.ref ?? "");
  return {
    ...entry,
    wanted: {
      ...entry.wanted,
      version: undefined,
      source: isNumbered ? formatSource({ ...remote, ref: null }) : source,
    },
  };
}
