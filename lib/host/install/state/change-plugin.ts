import type { InScope } from "../../types.ts";
import { changeState } from "./change-state.ts";
import { findPlugin, locatePlugin } from "./find-plugin.ts";
import { requireReadable, requireTrust, type Entry, type State } from "./state.ts";
import type { Workspace } from "./workspace.ts";

/** For a change to one plugin that is worked out under the lock. */
export async function changePlugin<T>(
  workspace: Workspace,
  typed: string,
  { scope }: InScope,
  change: (state: State, entry: Entry) => T,
): Promise<T> {
  const { state: known } = await locatePlugin(workspace, typed, scope);
  const apply = (state: State): T => {
    requireTrust(state);
    requireReadable(state);
    return change(state, findPlugin([state], typed).entry);
  };
  return changeState(workspace, known.scope, apply, { known });
}
