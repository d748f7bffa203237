import { asDiagnostic } from "../../../format/errors.ts";
import type { Diagnostic } from "../../../format/model.ts";
import { compareText } from "../../../format/text.ts";
import type { InScope, InstalledPlugin } from "../../types.ts";
import { listDiscovered } from "../discovery/manage.ts";
import { withRefusals } from "../policy/problems.ts";
import { disagreementsOf } from "../state/drift.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { readStates } from "../state/read-state.ts";
import type { State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { describeAll } from "./describe.ts";

export async function listPlugins(
  workspace: Workspace,
  { all, scope }: InScope & { all?: boolean },
): Promise<InstalledPlugin[]> {
  const states = await readStates(workspace);
  const listed = states.filter((state) => state.scope === (scope ?? (all ? state.scope : "project")));
  for (const fault of listed.flatMap(faultsOf)) workspace.options.onWarning?.({ ...fault, severity: "warning" });
  const installed = listed.flatMap((state) =>
    describeAll(workspace.home, state, [...state.plugins.keys()].toSorted(compareText), states[0]),
  );
  return withRefusals(workspace.home, states, [...installed, ...(await listDiscovered(workspace, states, listed))]);
}

/** What is wrong with a scope's own files. */
export function faultsOf(state: State): Diagnostic[] {
  return [
    ...state.damage.map((fault) => asDiagnostic(fault)),
    ...disagreementsOf(state).map((text): Diagnostic => ({
      severity: "error",
      code: "lock-outdated",
      message: `${text}.`,
      hint: SYNC_HINT,
    })),
  ];
}
