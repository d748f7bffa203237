import { nameKey } from "../../format/identity.ts";
import type { InstalledPlugin } from "../types.ts";
import { describe, lockedPlugins } from "./describe-plugins.ts";
import { changeState } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export async function trustProject(workspace: Workspace): Promise<InstalledPlugin[]> {
  const { readFromStore } = await import("./store.ts");
  return changeState(workspace, (state) => {
    const plugins = lockedPlugins(state);
    state.approved = new Map(plugins.map(({ id, locked }) => [nameKey(id), locked.release]));
    return plugins.map((plugin) =>
      describe(workspace, state, plugin, readFromStore(workspace, plugin.id, plugin.locked)),
    );
  });
}

export function untrustProject(workspace: Workspace): Promise<void> {
  return changeState(workspace, (state) => {
    state.approved = null;
  });
}
