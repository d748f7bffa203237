import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { quote } from "../../../format/text.ts";
import type { DoctorReport, Problem } from "../../types.ts";
import { listPlugins } from "../actions/list.ts";
import { realPath } from "../fetch/read-linked.ts";
import { gateProblems } from "../policy/problems.ts";
import { readStates } from "../state/read-state.ts";
import { requireTrust } from "../state/state.ts";
import { openWorkspace, pathBase, PROJECT_FILE, type Workspace } from "../state/workspace.ts";
import { checkDiscovered } from "./check-discovered.ts";
import { checkScope } from "./check-installed.ts";
import { checkPath } from "./check-path.ts";

/** Unless `runtime` asks it to start the plugins, it changes nothing and runs none of their code. */
export async function doctor(
  workspace: Workspace,
  { path, runtime = false }: { path?: string; runtime?: boolean },
): Promise<DoctorReport> {
  const checkOne = runtime ? checkRunningPath : checkPathOrProject;
  const report = await (path === undefined ? checkInstalled(workspace, runtime) : checkOne(workspace, path));
  return { ok: report.problems.every(({ severity }) => severity !== "error"), ...report };
}

/** Only what may run here is started, so the path must be that of a plugin which is linked or found. */
async function checkRunningPath(workspace: Workspace, typed: string): Promise<Omit<DoctorReport, "ok">> {
  const path = realPath(pathBase(workspace), typed);
  const all = await listPlugins(workspace, { all: true });
  const ids = all.flatMap(({ id, present, path: own }) =>
    present && [own, join(own, "plugin.json")].some((each) => existsSync(each) && realpathSync(each) === path)
      ? id
      : [],
  );
  if (ids.length === 0)
    throw new PlugportError(
      "not-installed",
      `${quote(typed)} is not one of the plugins here, so it is not started.`,
      "Install the path first, or leave out --runtime.",
    );
  const { problems, started } = await checkInstalled(workspace, true);
  return {
    plugins: ids,
    problems: problems.filter(({ plugin }) => ids.includes(plugin ?? "")),
    started: started?.filter((id) => ids.includes(id)),
  };
}

function checkPathOrProject(workspace: Workspace, typed: string): Promise<Omit<DoctorReport, "ok">> {
  const path = resolve(pathBase(workspace), typed);
  return checkPath(path).catch(async (error: unknown) => {
    if (errorCode(error) !== "nothing-to-validate" || !existsSync(join(path, PROJECT_FILE))) throw error;
    return checkInstalled(await openWorkspace({ ...workspace.options, project: path }), false);
  });
}

async function checkInstalled(workspace: Workspace, startsThem: boolean): Promise<Omit<DoctorReport, "ok">> {
  const states = await readStates(workspace);
  const problems: Problem[] = [];
  for (const state of states) problems.push(...(await checkScope(workspace, state)));
  const discovered = await checkDiscovered(workspace, states);
  problems.push(...discovered.problems, ...gateProblems(workspace.home, states, discovered.plugins));
  const all = [...states.flatMap((state) => [...state.plugins.values()]), ...discovered.plugins];
  const plugins = [...new Set(all.map(({ id }) => id))];
  if (!startsThem) return { plugins, problems };

  for (const state of states)
    if (state.plugins.size > 0 || discovered.plugins.some(({ scope }) => scope === state.scope)) requireTrust(state);
  const ports = { log() {}, ui() {} };
  const runtime = await (await import("../../runtime/start-runtime.ts")).startRuntime(workspace, { ports });
  const started = runtime.plugins;
  // Only this starts the MCP servers.
  await runtime.tools().finally(() => runtime.close());
  const said = new Set(problems.map(({ message }) => message));
  for (const diagnostic of runtime.diagnostics.filter(({ message }) => !said.has(message)))
    problems.push({ ...diagnostic, plugin: diagnostic.plugin ?? null });
  return { plugins, problems, started };
}
