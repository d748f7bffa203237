import { statSync } from "node:fs";
import { survey } from "../install/discovery/survey.ts";
import { openGate } from "../install/policy/gate.ts";
import { policyFiles } from "../install/policy/read-policies.ts";
import { standingFiles } from "../install/policy/standings.ts";
import { readState } from "../install/state/read-state.ts";
import { untrusted } from "../install/state/state.ts";
import { filesOf, SCOPES, type Workspace } from "../install/state/workspace.ts";
import type { Lease } from "../install/store/lease.ts";
import { stampOf } from "../install/store/load-runnable.ts";
import { applyGate, onlyRequired, type Gated } from "./apply-gate.ts";
import { installedCandidates } from "./installed-candidates.ts";
import { diagnosticOf } from "./reporter.ts";

/** What is meant to run now: the installed plugins, then those in Kodine's and SuperQode's own places. */
export async function findWanted(
  workspace: Workspace,
  lease: Lease,
  { installSeconds, safeMode }: { installSeconds: number; safeMode?: boolean },
): Promise<Gated & { isTrusted: boolean; isOutdated: () => boolean }> {
  const own = SCOPES.map((scope) => filesOf(workspace, scope)).flatMap(({ wanted, locked, personal }) => [
    wanted,
    locked,
    personal,
  ]);
  const rules = [...policyFiles(), ...Object.values(standingFiles(workspace.home))];
  const stamps = new Map([...own, ...rules].map((path) => [path, stampAt(path)]));
  const isOutdated = (): boolean => [...stamps].some(([path, stamp]) => stampAt(path) !== stamp);
  // Safe mode must work whatever has become of the project's files, so only the system's policy counts there.
  const systemGate = safeMode ? openGate(workspace.home, null) : null;
  if (systemGate?.requirements.length === 0)
    return { candidates: [], idle: [], problems: [], held: [], needed: [], isTrusted: false, isOutdated };
  const [project, user] = [await readState(workspace, "project"), await readState(workspace, "user")];
  const isTrusted = project.trusted === true;
  const wanted = await installedCandidates(workspace, lease, project, user);
  if (systemGate) return { ...onlyRequired(applyGate(systemGate, wanted)), isTrusted, isOutdated };

  const surveyed = await survey(workspace, [project, user], isTrusted);
  for (const path of surveyed.watched) stamps.set(path, stampAt(path));
  if (surveyed.plugins.length + surveyed.problems.length > 0) {
    const { discoveredCandidates } = await import("./discovered-candidates.ts");
    const found = await discoveredCandidates(workspace, lease, [project, user], surveyed, installSeconds);
    wanted.candidates.push(...found.candidates);
    wanted.idle.push(...found.idle);
    wanted.problems.push(...found.problems);
    wanted.held.push(...found.held);
  }
  if (!isTrusted) {
    const why = diagnosticOf(untrusted(project));
    // Nothing in an untrusted project may keep the user's own plugins from starting.
    const all = await survey(workspace, [project, user], true).catch(() => null);
    const heldBack = all?.plugins.filter(({ scope }) => scope === "project") ?? [];
    const isFree = (id: string): boolean => !wanted.candidates.some((candidate) => candidate.id === id);
    wanted.idle.push(...heldBack.filter(({ id }) => isFree(id)).map(({ id, title }) => ({ id, title, why })));
    const hasLostTrust = project.damage.some(({ file }) => file === "personal");
    if (heldBack.length > 0) wanted.problems.push({ fault: why, guarded: hasLostTrust ? ["tools"] : [] });
  }
  const gate = openGate(workspace.home, isTrusted ? project : null);
  return {
    ...applyGate(gate, wanted),
    isTrusted,
    isOutdated,
  };
}

function stampAt(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? stampOf(stats) : "";
  } catch {
    // Whoever reads it says what is wrong.
    return "";
  }
}
