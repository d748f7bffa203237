// What the commands do for a plugin that was discovered, and not installed.
import { PlugportError } from "../../../format/errors.ts";
import type { InstalledPlugin, Scope } from "../../types.ts";
import { openGate, requirePassage } from "../policy/gate.ts";
import { discoveredSubject } from "../policy/subject.ts";
import { installedIn } from "../state/find-plugin.ts";
import { matchPlugin } from "../state/match-plugin.ts";
import { readStates } from "../state/read-state.ts";
import { requireTrust, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Discovered } from "./discovered.ts";
import { survey, surveyAll } from "./survey.ts";

export interface Sighting {
  found: Discovered;
  /** That of its own scope. */
  state: State;
  states: State[];
}

/** Null when the id means an installed plugin, or none. */
export async function findDiscovered(workspace: Workspace, typed: string, scope?: Scope): Promise<Sighting | null> {
  const inScope = <Item extends { scope: Scope }>(all: Item[]): Item[] =>
    all.filter((each) => each.scope === (scope ?? each.scope));
  if ((await survey(workspace, [], true)).plugins.length === 0) return null;
  const states = await readStates(workspace);
  const { plugins } = await surveyAll(workspace, states);
  const found = matchPlugin([...installedIn(inScope(states)), ...inScope(plugins)], typed).at(-1);
  const state = found && "foundIn" in found && states.find((each) => each.scope === found.scope);
  return state ? { found, state, states } : null;
}

export async function listDiscovered(
  workspace: Workspace,
  states: State[],
  listed: State[],
): Promise<InstalledPlugin[]> {
  const { plugins, problems } = await surveyAll(workspace, states);
  for (const { scope, fault } of problems)
    if (listed.some((state) => state.scope === scope)) workspace.options.onWarning?.({ ...fault, severity: "warning" });
  if (plugins.length === 0) return [];
  const { describeDiscovered } = await import("./describe-discovered.ts");
  return Promise.all(
    listed.flatMap((state) =>
      plugins
        .filter(({ scope }) => scope === state.scope)
        .map((found) => describeDiscovered(workspace.home, state, found)),
    ),
  );
}

/** The switch is the project's, wherever the plugin is. */
export async function switchDiscovered(
  workspace: Workspace,
  { found, state, states }: Sighting,
  enabled: boolean,
): Promise<InstalledPlugin> {
  if (found.format === "kodine" && !enabled) throw notOurs(found, "switch off");
  for (const each of states) requireTrust(each);
  if (enabled) requirePassage(openGate(workspace.home, states[0] ?? null), discoveredSubject(found));
  if (found.format === "superqode")
    await (await import("./disabled-list.ts")).setDisabled(workspace, found.id, !enabled);
  return (await import("./describe-discovered.ts")).describeDiscovered(workspace.home, state, { ...found, enabled });
}

export async function refuseDiscovered(
  workspace: Workspace,
  typed: string,
  scope: Scope | undefined,
  deed: string,
): Promise<void> {
  const sighting = await findDiscovered(workspace, typed, scope);
  if (sighting) throw notOurs(sighting.found, deed);
}

export function notOurs({ id, kind, place, foundIn }: Discovered, deed: string): PlugportError {
  const isListed = /\.jsonc?$/.test(foundIn);
  return new PlugportError(
    "not-managed",
    `${id} was found in ${foundIn}, so it is not Plugport's to ${deed}.`,
    `${isListed ? "Edit that file" : `Edit, move or delete ${place}`}.${kind === "npm" ? ` Or run \`plugport install npm:${id}\`.` : ""}`,
  );
}
