import { existsSync } from "node:fs";
import { splitId } from "../../format/identity.ts";
import type { Plugin } from "../../format/plugin/read-plugin.ts";
import type { InstalledPlugin, PluginDetails } from "../types.ts";
import { isApproved } from "./approval.ts";
import { findPlugin, requireLocked, type LockedProjectPlugin } from "./find-plugin.ts";
import { readState, type State } from "./state.ts";
import { pluginFolder, type Workspace } from "./workspace.ts";

export async function listPlugins(workspace: Workspace): Promise<InstalledPlugin[]> {
  const state = await readState(workspace);
  return lockedPlugins(state).map((plugin) => describe(workspace, state, plugin));
}

export async function showPlugin(workspace: Workspace, id: string): Promise<PluginDetails> {
  const state = await readState(workspace);
  const plugin = requireLocked(findPlugin(state, id));
  const read = (await import("./store.ts")).loadPlugin(workspace, plugin);
  return {
    ...describe(workspace, state, plugin, read),
    description: read.listing.description,
    source: plugin.locked.source,
    components: read.components,
  };
}

export function lockedPlugins(state: State): LockedProjectPlugin[] {
  return [...state.plugins.values()].filter(({ locked }) => locked).map(requireLocked);
}

/** Capabilities come from the files where those were read, since anyone can edit a lockfile. */
export function describe(
  workspace: Workspace,
  state: State,
  { id, wanted, locked }: LockedProjectPlugin,
  read?: Plugin | null,
): InstalledPlugin {
  const { version, release, digest, format, registry } = locked;
  const path = pluginFolder(workspace, id, release);
  return {
    id,
    name: splitId(id).name,
    version,
    release,
    digest,
    format,
    scope: "project",
    registry,
    enabled: wanted.enabled ?? false,
    approved: isApproved(state, id, read ?? locked),
    present: existsSync(path),
    path,
    capabilities: (read ?? locked).capabilities,
  };
}
