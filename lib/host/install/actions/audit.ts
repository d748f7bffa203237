import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import type { AuditedPlugin, AuditReport, Problem } from "../../types.ts";
import { surveyAll } from "../discovery/survey.ts";
import { openRegistries } from "../fetch/registries.ts";
import { askRegistries, notAudited } from "../policy/ask-registries.ts";
import { noticesOf } from "../policy/notices.ts";
import { gateProblems } from "../policy/problems.ts";
import { readStates } from "../state/read-state.ts";
import { isLocked } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { faultsOf } from "./list.ts";

/** It takes neither trust nor the plugins' files, so it works on a fresh checkout. */
export async function auditPlugins(workspace: Workspace): Promise<AuditReport> {
  const { home, project } = workspace;
  const states = await readStates(workspace);
  const discovered = (await surveyAll(workspace, states)).plugins.filter(({ enabled }) => enabled);
  if (discovered.length === 0 && states.every(({ bytes }) => !bytes.wanted && !bytes.locked))
    throw new PlugportError(
      "not-locked",
      `There is no plugport.lock in ${project}.`,
      "Run it in the project's folder.",
    );
  const registries = openRegistries(workspace);
  const plugins: AuditedPlugin[] = [];
  const problems: Problem[] = states.flatMap(faultsOf).map((fault) => ({ ...fault, plugin: null }));
  for (const state of states) {
    const answers = await askRegistries(home, registries, state);
    for (const [registry, answer] of answers)
      if (isPlugportError(answer)) problems.push({ ...notAudited(registry, answer), severity: "error", plugin: null });
    const standings = new Map(
      [...answers].flatMap(([registry, answer]) =>
        isPlugportError(answer) ? [] : answer.map((each) => [`${registry} ${each.id} ${each.release}`, each] as const),
      ),
    );
    for (const { id, locked } of [...state.plugins.values()].filter(isLocked)) {
      const { version, registry = null, release } = locked;
      const standing = standings.get(`${registry} ${id} ${release}`);
      const { status = "unchecked", trust = null, reason = null } = standing ?? {};
      plugins.push({ id, version, scope: state.scope, registry, status, trust, reason });
      // Nobody can say that an unknown release is not revoked.
      if (standing)
        problems.push(
          ...noticesOf(standing, version).map((notice) => ({
            ...notice,
            severity: status === "unknown" ? ("error" as const) : notice.severity,
            plugin: id,
            scope: state.scope,
          })),
        );
    }
  }
  for (const { id, scope } of discovered)
    plugins.push({ id, version: null, scope, registry: null, status: "unchecked", trust: null, reason: null });
  problems.push(...gateProblems(home, states, discovered));
  return { ok: problems.every(({ severity }) => severity !== "error"), plugins, problems };
}
