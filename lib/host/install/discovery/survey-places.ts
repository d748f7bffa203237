import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { linkedPath } from "../state/paths.ts";
import type { State } from "../state/state.ts";
import type { Discovered, Survey } from "./discovered.ts";
import { surveyKodine } from "./survey-kodine.ts";
import { surveySuperqode } from "./survey-superqode.ts";

export function surveyPlaces(result: Survey, project: string, states: State[], heedsProject: boolean): void {
  surveyKodine(result, project, heedsProject ? ["user", "project"] : ["user"]);
  surveySuperqode(result, project, heedsProject);

  // What Plugport has installed from the same folder or package counts in its place, so that it does not run twice.
  const installed = new Set(
    states
      .filter(({ scope }) => heedsProject || scope === "user")
      .flatMap(({ plugins, files }) =>
        Array.from(plugins.values(), ({ locked, wanted, personal }) =>
          // Disabling a link must not hand the folder back to SuperQode, where it is on.
          locked?.unpinned && (wanted.enabled === true || personal.approval)
            ? real(linkedPath(files.folder, locked.source ?? ""))
            : wanted.enabled && /^npm:(@?[^@]+)/.exec(locked?.source ?? "")?.[1],
        ),
      ),
  );
  const namesOf = ({ kind, id, place }: Discovered): string[] =>
    kind === "npm" ? [id] : [real(place), real(join(place, "plugin.json"))];
  result.plugins = result.plugins.filter((plugin) => !namesOf(plugin).some((name) => installed.has(name)));
}

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
