import { describeChain } from "../../../format/dependencies.ts";
import { nameKey } from "../../../format/identity.ts";
import type { InScope, PluginDetails } from "../../types.ts";
import { isApproved } from "../consent/approval.ts";
import { findDiscovered } from "../discovery/manage.ts";
import { dependantsOf, edgesOf } from "../plan/graph.ts";
import { gateOf, requirementOn } from "../policy/gate.ts";
import { withRefusals } from "../policy/problems.ts";
import { componentNames, switchedOn } from "../settings/components.ts";
import { switchReader } from "../settings/switches.ts";
import { settingState } from "../settings/values.ts";
import { findPlugin, requireLocked } from "../state/find-plugin.ts";
import { readStates } from "../state/read-state.ts";
import type { LockedEntry, State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Loaded } from "../store/loaded.ts";
import { loadPlugin } from "../store/store.ts";
import { describe } from "./describe.ts";
import { rollbackTarget } from "./rollback-target.ts";

export async function showPlugin(workspace: Workspace, id: string, { scope }: InScope): Promise<PluginDetails> {
  const { home } = workspace;
  const sighting = await findDiscovered(workspace, id, scope);
  const states = sighting?.states ?? (await readStates(workspace));
  const details = await (sighting
    ? (await import("../discovery/describe-discovered.ts")).showDiscovered(home, sighting.state, sighting.found)
    : showInstalled(
        home,
        states.filter((state) => state.scope === (scope ?? state.scope)),
        id,
      ));
  return withRefusals(home, states, [details])[0] ?? details;
}

async function showInstalled(home: string, states: State[], id: string): Promise<PluginDetails> {
  const { state, entry: found } = findPlugin(states, id);
  // A required plugin runs whole, whatever the project file switches off.
  const isRequired = requirementOn(gateOf(home, state), state, found) !== undefined;
  const entry = requireLocked(isRequired ? { ...found, wanted: { ...found.wanted, components: undefined } } : found);
  return detailsOf(home, state, entry, await readInstalled(home, state, entry), states[0]);
}

/** The locked release from the store, or a link's folder as it is now. */
export async function readInstalled(home: string, state: State, { id, locked }: LockedEntry): Promise<Loaded> {
  if (!locked.unpinned) return loadPlugin(home, id, locked);
  return (await import("../fetch/read-linked.ts")).readLinked(state.files.folder, locked.source ?? "", id);
}

/** Capabilities come from the files, since anyone can edit a lockfile. */
export function detailsOf(
  home: string,
  state: State,
  entry: LockedEntry,
  { plugin }: Loaded,
  project?: State,
): PluginDetails {
  const { capabilities, components, release, digest } = plugin;
  const id = nameKey(entry.id);
  const secretSettings = plugin.settings.filter(({ sensitive }) => sensitive).map(({ key }) => key);
  const isOn = switchReader(entry.wanted.components);
  return {
    ...describe(
      home,
      state,
      { ...entry, locked: { ...entry.locked, secretSettings } },
      project?.scope === "project" ? project : undefined,
    ),
    approved: isApproved({ ...entry, locked: { ...entry.locked, capabilities } }),
    release,
    digest,
    capabilities,
    description: plugin.listing.description,
    components,
    switches: Object.fromEntries(componentNames(components).map((name) => [name, isOn(name)])),
    tokens: switchedOn(plugin, entry.wanted.components).tokens,
    settings: plugin.settings.map((setting) => settingState(entry, setting)),
    dependencies: edgesOf(state.plugins, id).map((edge) => describeChain([], edge.id, edge.range)),
    dependants: dependantsOf(state.plugins, id).map((dependant) => dependant.id),
    previousVersion: rollbackTarget(entry)?.[0]?.locked.version ?? null,
  };
}
