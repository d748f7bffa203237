import { existsSync } from "node:fs";
import type { Scope } from "../../types.ts";
import type { State } from "../state/state.ts";
import { SCOPES, type Workspace } from "../state/workspace.ts";
import type { Survey } from "./discovered.ts";
import { disabledListOf, kodinePlaces, superqodeFolders } from "./places.ts";

/** What runs, and with it what an untrusted project has that would. */
export async function surveyAll(workspace: Workspace, states: State[]): Promise<Survey> {
  const all = await survey(workspace, states, true);
  if (states.some(({ scope, trusted }) => scope === "project" && trusted)) return all;
  const own = await survey(workspace, states, false);
  const isProjects = ({ scope }: { scope: Scope }): boolean => scope === "project";
  return {
    plugins: [...all.plugins.filter(isProjects), ...own.plugins],
    problems: [...all.problems.filter(isProjects), ...own.problems],
    watched: all.watched,
  };
}

/**
 * Looks in Kodine's and SuperQode's own places, and runs nothing. With `heedsProject` off, the project's files are left
 * out, and so cannot displace or switch off a plugin of the user's.
 */
export async function survey(
  { project, passedOver }: Workspace,
  states: State[],
  heedsProject: boolean,
): Promise<Survey> {
  const places = [
    ...SCOPES.map((scope) => kodinePlaces(project, scope)).flatMap(({ configs, folder }) => [...configs, folder]),
    ...superqodeFolders(project).map(({ folder }) => folder),
  ];
  const problems = passedOver.map((folder): Survey["problems"][number] => ({
    scope: "project",
    guarded: [],
    fault: {
      severity: "warning",
      code: "folder-passed-over",
      message: `The Kodine or SuperQode plugins of ${folder} do not run, since the project is ${project}.`,
      hint: "Move them there, or make the folder a project of its own with a plugport.json that holds {}.",
    },
  }));
  const result: Survey = { plugins: [], problems, watched: [...places, disabledListOf(project)] };
  if (!places.some((path) => existsSync(path))) return result;
  (await import("./survey-places.ts")).surveyPlaces(result, project, states, heedsProject);
  return result;
}
