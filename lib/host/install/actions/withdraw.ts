// Disabling and uninstalling need neither the registry nor the plugin's files.
import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Host, InScope, InstalledPlugin } from "../../types.ts";
import { findDiscovered, refuseDiscovered, switchDiscovered } from "../discovery/manage.ts";
import { dependantsOf, dropOrphans } from "../plan/graph.ts";
import { gateOf, refuseIfRequired, requirementOn } from "../policy/gate.ts";
import { changePlugin } from "../state/change-plugin.ts";
import { requireLocked } from "../state/find-plugin.ts";
import { readState } from "../state/read-state.ts";
import { put, type Entry } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { describe } from "./describe.ts";

export async function disablePlugin(workspace: Workspace, typed: string, options: InScope): Promise<InstalledPlugin> {
  const sighting = await findDiscovered(workspace, typed, options.scope);
  if (sighting) return switchDiscovered(workspace, sighting, false);
  return changePlugin(workspace, typed, options, (state, entry) => {
    refuseIfRequired(workspace.home, state, entry, "disable it");
    refuseIfNeeded(
      entry,
      "disable",
      dependantsOf(state.plugins, nameKey(entry.id)).filter(({ wanted }) => wanted.enabled),
    );
    const disabled = requireLocked({ ...entry, wanted: { ...entry.wanted, enabled: false } });
    put(state.plugins, disabled);
    return describe(workspace.home, state, disabled);
  });
}

/** The files stay in the store until `gc`, since another project or a running host may be using them. */
export async function uninstallPlugin(
  workspace: Workspace,
  typed: string,
  options: InScope,
): ReturnType<Host["uninstall"]> {
  await refuseDiscovered(workspace, typed, options.scope, "remove");
  const own = await readState(workspace, "user");
  return changePlugin(workspace, typed, options, (state, entry) => {
    const { plugins } = state;
    // The user's own copy then runs in its place.
    if (state.scope === "user" || !own.plugins.get(nameKey(entry.id))?.wanted.enabled)
      refuseIfRequired(workspace.home, state, entry, "uninstall it");
    refuseIfNeeded(entry, "uninstall", dependantsOf(plugins, nameKey(entry.id)));
    plugins.delete(nameKey(entry.id));
    const gate = gateOf(workspace.home, state);
    for (const each of plugins.values())
      if (each.wanted.dependency && requirementOn(gate, state, each))
        put(plugins, { ...each, wanted: { ...each.wanted, dependency: undefined } });
    return { id: entry.id, dependencies: dropOrphans(plugins) };
  });
}

function refuseIfNeeded({ id }: Entry, command: string, dependants: Entry[]): void {
  const ids = dependants.map((dependant) => dependant.id).filter((each) => each !== id);
  if (ids.length > 0)
    throw new PlugportError(
      "still-needed",
      `${id} is needed by ${ids.join(", ")}.`,
      `Run \`plugport ${command} ${ids[0]}\` first.`,
    );
}
