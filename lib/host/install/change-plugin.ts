import { nameKey } from "../../format/identity.ts";
import type { InstalledPlugin } from "../types.ts";
import { describe } from "./describe-plugins.ts";
import { findPlugin, requireLocked } from "./find-plugin.ts";
import { changeState, requireTrust } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export async function enablePlugin(workspace: Workspace, id: string): Promise<InstalledPlugin> {
  const { loadPlugin } = await import("./store.ts");
  return changeState(workspace, (state) => {
    const approved = requireTrust(workspace, state);
    const plugin = requireLocked(findPlugin(state, id));
    const read = loadPlugin(workspace, plugin);
    plugin.wanted.enabled = true;
    approved.set(nameKey(plugin.id), plugin.locked.release);
    return describe(workspace, state, plugin, read);
  });
}

export function disablePlugin(workspace: Workspace, id: string): Promise<InstalledPlugin> {
  return changeState(workspace, (state) => {
    requireTrust(workspace, state);
    const plugin = requireLocked(findPlugin(state, id));
    plugin.wanted.enabled = false;
    return describe(workspace, state, plugin);
  });
}

/** The files stay in the store, where another project or a running host may be using them. */
export function uninstallPlugin(workspace: Workspace, typed: string): Promise<{ id: string }> {
  return changeState(workspace, (state) => {
    const approved = requireTrust(workspace, state);
    const { id } = findPlugin(state, typed);
    state.plugins.delete(nameKey(id));
    approved.delete(nameKey(id));
    return { id };
  });
}
