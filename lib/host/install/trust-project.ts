import { nameKey } from "../../format/identity.ts";
import type { InstalledPlugin } from "../types.ts";
import { approvalOnWord } from "./approval.ts";
import { describe, lockedPlugins } from "./describe-plugins.ts";
import { changeState } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export async function trustProject(workspace: Workspace): Promise<InstalledPlugin[]> {
  const { readFromStore } = await import("./store.ts");
  return changeState(workspace, (state) => {
    const approved = (state.approved = new Map<string, string>());
    return lockedPlugins(state).map((plugin) => {
      const { id, locked } = plugin;
      const read = readFromStore(workspace, id, locked);
      approved.set(nameKey(id), read ? locked.release : approvalOnWord(locked));
      return describe(workspace, state, plugin, read);
    });
  });
}

export function untrustProject(workspace: Workspace): Promise<void> {
  return changeState(workspace, (state) => {
    state.approved = null;
  });
}
