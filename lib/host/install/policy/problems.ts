import { nameKey } from "../../../format/identity.ts";
import type { InstalledPlugin, Problem } from "../../types.ts";
import { isLocked, overrides, type State } from "../state/state.ts";
import { openGate } from "./gate.ts";
import type { Subject } from "./rules.ts";

/** What a start would refuse or miss, by what this user knows now. The first state is the project's. */
export function gateProblems(home: string, states: State[], discovered: { id: string }[]): Problem[] {
  const [project = null] = states;
  const gate = openGate(home, project);
  const problems = new Map<string, Problem>();
  const report = (plugin: string | null, { code, message, hint }: Omit<Problem, "severity" | "plugin">): void =>
    void problems.set(message, {
      severity: "error",
      code,
      message,
      hint,
      plugin: code === "invalid-policy" ? null : plugin,
    });
  const check = (id: string, subject: Subject): void => {
    const refusal = gate.refusalOf(subject);
    if (refusal) report(id, refusal);
  };
  const enabled: Subject[] = [];
  for (const state of states) {
    for (const { id, wanted, locked, personal } of [...state.plugins.values()].filter(isLocked)) {
      check(id, { ...locked, id });
      if (wanted.enabled && personal.approval) check(id, { ...personal.approval.locked, id: personal.approval.id });
      if (wanted.enabled && (state === project || !project || !overrides(project, nameKey(id))))
        enabled.push({ ...locked, id });
    }
  }
  for (const { id } of discovered) check(id, { id: `direct/${id}` });
  for (const requirement of gate.requirements)
    if (!enabled.some((subject) => requirement.isMetBy(subject))) report(null, requirement.fault);
  return [...problems.values()];
}

/** Marks those that a start would refuse. The first state is the project's. */
export function withRefusals<Plugin extends InstalledPlugin>(
  home: string,
  states: State[],
  plugins: Plugin[],
): Plugin[] {
  const gate = openGate(home, states[0] ?? null);
  return plugins.map((plugin) => {
    const { id, scope, foundIn } = plugin;
    const locked = states.find((state) => state.scope === scope)?.plugins.get(nameKey(id))?.locked;
    const refusal = gate.refusalOf(foundIn ? { id: `direct/${id}` } : { ...locked, id });
    if (!refusal) return plugin;
    const { code, message, hint } = refusal;
    return { ...plugin, refused: { severity: "error", code, message, hint } };
  });
}
