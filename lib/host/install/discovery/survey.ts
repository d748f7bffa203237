import { existsSync } from "node:fs";
import type { State } from "../state/state.ts";
import { SCOPES, type Workspace } from "../state/workspace.ts";
import type { Survey } from "./discovered.ts";
import { disabledListOf, kodinePlaces, superqodeFolders } from "./places.ts";

/**
 * Looks in Kodine's and SuperQode's own places, and runs nothing. With `heedsProject` off, the project's files are left
 * out, and so cannot displace or switch off a plugin of the user's.
 */
export async function survey({ project }: Workspace, states: State[], heedsProject: boolean): Promise<Survey> {
  const places = [
    ...SCOPES.map((scope) => kodinePlaces(project, scope)).flatMap(({ configs, folder }) => [...configs, folder]),
    ...superqodeFolders(project).map(({ folder }) => folder),
  ];
  const result: Survey = { plugins: [], problems: [], watched: [...places, disabledListOf(project)] };
  if (!places.some((path) => existsSync(path))) return result;
  (await import("./survey-places.ts")).surveyPlaces(result, project, states, heedsProject);
  return result;
}
