import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import type { SyncOptions } from "../../types.ts";
import { readStates } from "../state/read-state.ts";
import type { Workspace } from "../state/workspace.ts";
import { provideKodine } from "./provide-kodine.ts";
import { survey } from "./survey.ts";

/** Does ahead of time what a runtime would do as it starts. Returns the packages that it fetched. */
export async function syncKodine(workspace: Workspace, { scope, frozen, offline }: SyncOptions): Promise<string[]> {
  const states = await readStates(workspace);
  const fetched: string[] = [];
  for (const state of states.filter((each) => each.scope === (scope ?? each.scope))) {
    // The user's records also serve the projects that do not name the same package.
    const { plugins, problems } = await survey(workspace, [state], state.scope === "project");
    // A file that cannot be read still names its packages, and their records must not go.
    const unread = problems.find((problem) => problem.scope === state.scope && problem.guarded.length > 0)?.fault;
    if (unread) throw new PlugportError(unread.code, unread.message, unread.hint);
    const provided = await provideKodine(workspace, state, plugins, { isThorough: true, frozen, offline });
    const fault = [...provided.plugins.values(), provided.imports].find(isPlugportError);
    if (fault) throw fault;
    fetched.push(...provided.fetched);
  }
  return fetched;
}
