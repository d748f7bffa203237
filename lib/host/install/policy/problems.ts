// What a start would refuse or miss, by what this user knows now. The first state is always the project's.
import { asDiagnostic } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { InstalledPlugin, Problem, Scope } from "../../types.ts";
import { isLocked, overrides, type State } from "../state/state.ts";
import { openGate, type Gate } from "./gate.ts";
import { discoveredSubject, subjectOf, type Subject } from "./subject.ts";

export function gateProblems(
  home: string,
  states: State[],
  discovered: { id: string; scope: Scope; enabled: boolean }[],
): Problem[] {
  const [project] = states;
  const gates = gatesOf(home, states);
  const problems = new Map<string, Problem>();
  function check(plugin: string, scope: Scope, subject: Subject): void {
    const refusal = gates[scope].refusalOf(subject);
    const whose = refusal?.code === "invalid-policy" ? { plugin: null } : { plugin, scope };
    if (refusal) problems.set(`${whose.scope} ${refusal.message}`, { ...asDiagnostic(refusal), ...whose });
  }
  const enabled: Subject[] = [];
  for (const state of states) {
    const { scope } = state;
    for (const entry of [...state.plugins.values()].filter(isLocked)) {
      const { id, wanted, personal } = entry;
      check(id, scope, subjectOf(entry, scope));
      if (wanted.enabled && personal.approval) check(id, scope, subjectOf(personal.approval, scope));
      if (wanted.enabled && !(project && scope === "user" && overrides(project, id)))
        enabled.push(subjectOf(entry, scope));
    }
  }
  for (const found of discovered) if (found.enabled) check(found.id, found.scope, foundSubject(states, found));
  for (const requirement of gates.project.requirements) {
    if (enabled.some((subject) => requirement.isMetBy(subject))) continue;
    const fault = asDiagnostic(requirement.faultAmong(enabled));
    problems.set(`undefined ${fault.message}`, { ...fault, plugin: null });
  }
  return [...problems.values()];
}

export function withRefusals<Plugin extends InstalledPlugin>(
  home: string,
  states: State[],
  plugins: Plugin[],
): Plugin[] {
  const gates = gatesOf(home, states);
  return plugins.map((plugin) => {
    const { id, scope, foundIn } = plugin;
    const entry = foundIn ? undefined : states.find((state) => state.scope === scope)?.plugins.get(nameKey(id));
    const refusal = gates[scope].refusalOf(entry ? subjectOf(entry, scope) : foundSubject(states, plugin));
    return refusal ? { ...plugin, refused: asDiagnostic(refusal) } : plugin;
  });
}

/** Until a project is trusted, its policy says nothing of the user's own plugins. */
function gatesOf(home: string, [project]: State[]): Record<Scope, Gate> {
  const gate = openGate(home, project ?? null);
  return { project: gate, user: project?.trusted ? gate : openGate(home, null) };
}

function foundSubject(states: State[], found: { id: string; scope: Scope }): Subject {
  const pins = states.find(({ scope }) => scope === found.scope)?.kodine.plugins ?? {};
  return discoveredSubject(found, Object.hasOwn(pins, found.id) ? pins[found.id] : null);
}
