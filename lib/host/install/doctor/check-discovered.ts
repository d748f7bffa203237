import { attempt } from "../../../format/attempt.ts";
import { isPlugportError } from "../../../format/errors.ts";
import type { Diagnostic } from "../../../format/model.ts";
import type { Problem } from "../../types.ts";
import { loadDiscovered } from "../discovery/describe-discovered.ts";
import type { Discovered } from "../discovery/discovered.ts";
import { surveyAll } from "../discovery/survey.ts";
import type { State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { asFault, checkMachine } from "./check-plugin.ts";

/** What is in Kodine's and SuperQode's own places. It imports none of it. */
export async function checkDiscovered(
  workspace: Workspace,
  states: State[],
): Promise<{ plugins: Discovered[]; problems: Problem[] }> {
  const { plugins, problems: general } = await surveyAll(workspace, states);
  const problems = general.map(({ fault }): Problem => ({ ...fault, plugin: null }));
  for (const state of states)
    for (const found of plugins.filter(({ scope }) => scope === state.scope))
      for (const fault of await faultsOf(workspace.home, state, found)) problems.push({ ...fault, plugin: found.id });
  return { plugins, problems };
}

async function faultsOf(home: string, state: State, found: Discovered): Promise<Diagnostic[]> {
  const loaded = await attempt(() => loadDiscovered(home, state, found));
  if (isPlugportError(loaded)) {
    const { code, message, hint } = loaded;
    return [{ severity: code === "not-installed-yet" ? "warning" : "error", code, message, hint }];
  }
  const warnings = loaded.warnings.filter(({ code }) => !code.startsWith("version-"));
  return [...warnings.map((warning) => asFault(warning, loaded.plugin)), ...checkMachine(loaded)];
}
