import { join } from "node:path";
import { attempt } from "../../format/attempt.ts";
import { dependenciesAt, dependenciesFirst, describeChain } from "../../format/dependencies.ts";
import { hexOf } from "../../format/digest.ts";
import { asDiagnostic, isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { guardedBy, type Guarded } from "../../format/plugin/guarded.ts";
import { loadApproved } from "../install/consent/load-approved.ts";
import { edgesOf, isMet } from "../install/plan/graph.ts";
import { subjectOf } from "../install/policy/subject.ts";
import { switchReader } from "../install/settings/switches.ts";
import { valuesOf } from "../install/settings/values.ts";
import { overrides, untrusted, type Entries, type Entry, type State } from "../install/state/state.ts";
import type { Workspace } from "../install/state/workspace.ts";
import type { Lease } from "../install/store/lease.ts";
import { disabled, type Candidate, type Wanted } from "./candidate.ts";
import { diagnosticOf } from "./reporter.ts";

/** The user's, then the project's, each after its dependencies. */
export async function installedCandidates(
  workspace: Workspace,
  lease: Lease,
  project: State,
  user: State,
): Promise<Wanted> {
  // Losing the record of trust must not pass for a project with no guards.
  const counts =
    project.trusted === true || (project.trusted === null && project.damage.some(({ file }) => file === "personal"));
  const all = [user, project].flatMap((state) =>
    Array.from(state.plugins, ([key, entry]) => ({ key, state, entry })).filter(
      ({ key }) => state === project || !overrides(project, key),
    ),
  );
  const mayRun = ({ state, entry }: (typeof all)[number]): boolean =>
    entry.wanted.enabled === true && (state === user || counts);
  const enabled = new Map(all.filter(mayRun).map((each) => [each.key, each]));
  const approved: Entries = new Map(
    Array.from(enabled, ([key, { entry }]) => [key, { ...entry, locked: entry.personal.approval?.locked ?? null }]),
  );
  const needsOf = (key: string): string[] => edgesOf(approved, key).map((edge) => edge.id);
  const order = await attempt(() => dependenciesFirst(enabled.keys(), needsOf));
  const context = { workspace, lease, approved };

  const resting = all.filter(({ key }) => !enabled.has(key));
  const isHeldBack = resting.some(({ state, entry }) => state === project && entry.wanted.enabled);
  return {
    candidates: [...(isPlugportError(order) ? enabled.keys() : order)].flatMap((key) => {
      const { state, entry } = enabled.get(key) ?? {};
      return state && entry ? candidateOf(context, state, entry, isPlugportError(order) ? [] : needsOf(key)) : [];
    }),
    idle: resting.map(({ state, entry }) => {
      const { id, personal } = entry;
      const mayWake = state.trusted && personal.approval?.locked.format === "downcity";
      return {
        id,
        why: diagnosticOf(state.trusted ? disabled(id) : untrusted(state)),
        dormant: mayWake ? candidateOf(context, state, entry, []) : undefined,
      };
    }),
    problems: [
      ...[...project.damage, ...user.damage].map((fault) => asDiagnostic(fault)),
      ...(isHeldBack ? [diagnosticOf(untrusted(project))] : []),
    ].map((fault) => ({ fault })),
    held: [...approved.values()].flatMap(({ locked }) => (locked ? hexOf(locked.release) : [])),
  };
}

function candidateOf(
  { workspace: { home, project }, lease, approved }: { workspace: Workspace; lease: Lease; approved: Entries },
  state: State,
  entry: Entry,
  after: string[],
): Candidate {
  const { id, wanted, locked, personal } = entry;
  const releases = [personal.approval?.locked, locked].flatMap((each) => each ?? []);
  let guarded: Guarded[] = releases.length > 0 ? releases.flatMap(guardedBy) : ["tools"];
  return {
    id,
    key: nameKey(id),
    version: locked?.version,
    format: releases[0]?.format ?? "claude",
    subject: subjectOf(personal.approval ?? entry, state.scope),
    basis: [
      state.scope,
      wanted.components,
      personal.approval,
      personal.secrets,
      after.map((key) => approved.get(key)?.locked?.release),
    ],
    after,
    guarded: () => guarded,
    async load(isRunning) {
      const { plugin, root, approval, warning } = await loadApproved(home, state, entry, {
        lease,
        onRead: (read) => guarded.push(...read.guarded),
      });
      ({ guarded } = plugin);
      const unmet = edgesOf(approved, id, {
        ...approval.locked,
        dependencies: dependenciesAt(approval.locked, plugin.dependencies),
      }).find((edge) => !isMet(edge) || !isRunning(edge.id));
      if (unmet) {
        const message = `A dependency is not running: ${describeChain([id], unmet.id, unmet.range)}.`;
        throw new PlugportError("dependency-not-running", message, "Run `plugport doctor`.");
      }
      return {
        plugin,
        root,
        data: join(home, "data", nameKey(id)),
        settings: valuesOf({ ...entry, wanted: approval.wanted }, plugin.settings, project),
        isOn: switchReader(wanted.components),
        warnings: warning ? [warning] : [],
      };
    },
  };
}
