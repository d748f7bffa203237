import { join } from "node:path";
import { attempt } from "../../format/attempt.ts";
import { dependenciesFirst, describeChain } from "../../format/dependencies.ts";
import { hexOf } from "../../format/digest.ts";
import { errorMessage, isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import type { Diagnostic } from "../../format/model.ts";
import { activate, mayGuard, type Activation } from "../adapters/claude/activate.ts";
import { overrides } from "../install/actions/describe.ts";
import { loadApproved } from "../install/consent/load-approved.ts";
import { edgesOf, isMet } from "../install/plan/graph.ts";
import { switchedOn } from "../install/settings/components.ts";
import { valuesOf } from "../install/settings/values.ts";
import { readState } from "../install/state/read-state.ts";
import { untrusted, type Entries, type Entry, type State } from "../install/state/state.ts";
import type { Workspace } from "../install/state/workspace.ts";
import { openLease } from "../install/store/lease.ts";
import { checkEvent } from "./check-event.ts";
import { dispatch } from "./dispatch.ts";
import { createProcesses, type Processes } from "./processes.ts";
import type { Runtime } from "./types.ts";

export async function startRuntime(workspace: Workspace): Promise<Runtime> {
  const [project, user] = [await readState(workspace, "project"), await readState(workspace, "user")];
  const enabledIn = (state: State): [string, Entry][] => [...state.plugins].filter(([, { wanted }]) => wanted.enabled);
  // Losing the record of trust must not pass for a project with no guards.
  const counts =
    project.trusted === true || (project.trusted === null && project.damage.some(({ file }) => file === "personal"));
  const own = new Map(counts ? enabledIn(project) : []);
  const enabled = new Map([...enabledIn(user).filter(([id]) => !overrides(project, id)), ...own]);
  const approved: Entries = new Map(
    Array.from(enabled, ([id, entry]) => [id, { ...entry, locked: entry.personal.approval?.locked ?? null }]),
  );

  const lease = openLease(workspace.home);
  // A home that cannot be written to is no reason not to run.
  await lease
    .hold([...approved.values()].flatMap(({ locked }) => (locked ? hexOf(locked.release) : [])))
    .catch(() => {});
  const context = { workspace, processes: createProcesses(), running: new Map<string, Entry>() };
  const order = await attempt(() =>
    dependenciesFirst(enabled.keys(), (id) => edgesOf(approved, id).map((edge) => edge.id)),
  );
  const active: Activation[] = [];
  for (const id of isPlugportError(order) ? enabled.keys() : order) {
    const entry = enabled.get(id);
    if (!entry) continue;
    const activation = await activateOrExplain(context, own.has(id) ? project : user, entry);
    active.push({ ...activation, diagnostics: activation.diagnostics.map((each) => ({ ...each, plugin: entry.id })) });
  }

  const guards = active.flatMap((plugin) => plugin.guards);
  return {
    plugins: Array.from(context.running.values(), ({ id }) => id),
    skills: active.flatMap((plugin) => plugin.skills),
    commands: active.flatMap((plugin) => plugin.commands),
    diagnostics: [
      ...[...project.damage, ...user.damage].map(({ code, message, hint }): Diagnostic => ({
        severity: "error",
        code,
        message,
        hint,
      })),
      ...(!counts && enabledIn(project).length > 0 ? [diagnosticOf(untrusted(project))] : []),
      ...active.flatMap((plugin) => plugin.diagnostics),
    ],
    async emit(point, payload) {
      checkEvent(point, payload);
      return await dispatch(guards, payload);
    },
    close: () => context.processes.endAll().finally(() => lease.end()),
  };
}

/** One plugin's failure leaves the others running, except those that need it. */
async function activateOrExplain(
  { workspace, processes, running }: { workspace: Workspace; processes: Processes; running: Entries },
  state: State,
  entry: Entry,
): Promise<Activation> {
  const { id, locked, personal } = entry;
  const releases = [locked, personal.approval?.locked].flatMap((each) => each ?? []);
  const capabilities = releases.flatMap((each) => each.capabilities);
  try {
    const { plugin, root, approval, warning } = await loadApproved(workspace.home, state, entry, (real) =>
      capabilities.push(...real),
    );
    const unmet = edgesOf(running, id, { ...approval.locked, dependencies: plugin.dependencies }).find(
      (edge) => !isMet(edge),
    );
    if (unmet) {
      const message = `A dependency is not running: ${describeChain([id], unmet.id, unmet.range)}.`;
      throw new PlugportError("dependency-not-running", message, "Run `plugport doctor`.");
    }
    if (plugin.format !== "claude") {
      const message = `${id} is in the ${plugin.format} format, which this host installs but does not run.`;
      throw new PlugportError("unsupported-format", message, `Run \`plugport disable ${id}\`.`);
    }
    const { project, home } = workspace;
    const settings = valuesOf({ ...entry, wanted: approval.wanted }, plugin.settings, project);
    const places = { root, data: join(home, "data", nameKey(id)), project, settings };
    const activation = activate(id, switchedOn(plugin, entry.wanted.components), places, processes);
    running.set(nameKey(id), { ...entry, locked: approval.locked });
    return warning ? { ...activation, diagnostics: [warning, ...activation.diagnostics] } : activation;
  } catch (error) {
    const diagnostic = diagnosticOf(error);
    // The project counts on this guard, so its absence must not let every call through.
    const reason = `${id} is enabled but not running. ${diagnostic.message} ${diagnostic.hint}`;
    const isGuard =
      releases.length === 0 || releases.some(({ format }) => format !== "claude") || capabilities.some(mayGuard);
    return {
      skills: [],
      commands: [],
      guards: isGuard ? [{ plugin: id, check: () => Promise.resolve({ verdict: "ask", reason }) }] : [],
      diagnostics: [diagnostic],
    };
  }
}

function diagnosticOf(error: unknown): Diagnostic {
  const { code, hint } = isPlugportError(error)
    ? error
    : { code: "load-failed", hint: "Report this as a bug in Plugport." };
  return { severity: "error", code, message: errorMessage(error), hint };
}
