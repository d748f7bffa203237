import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../../format/attempt.ts";
import { asDiagnostic, isPlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Diagnostic } from "../../../format/model.ts";
import { quote, shellWord } from "../../../format/text.ts";
import type { Problem } from "../../types.ts";
import { describe } from "../actions/describe.ts";
import { faultsOf } from "../actions/list.ts";
import { readInstalled } from "../actions/show.ts";
import { loadApproved } from "../consent/load-approved.ts";
import { needsOf } from "../packages/needs.ts";
import { breachesOf, edgesOf } from "../plan/graph.ts";
import { unknownSetting } from "../settings/change-settings.ts";
import { componentNames, findComponent } from "../settings/components.ts";
import { valuesOf } from "../settings/values.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { isLocked, untrusted, type LockedEntry, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { damagedFiles } from "../store/file-list.ts";
import { inStore, PACKAGES, packagesKey, pluginFolder } from "../store/layout.ts";
import type { Loaded } from "../store/loaded.ts";
import { asFault, checkMachine } from "./check-plugin.ts";

const MOST_NAMED = 5;

export async function checkScope(workspace: Workspace, state: State): Promise<Problem[]> {
  const entries = [...state.plugins.values()].filter(isLocked);
  const general = [
    ...faultsOf(state),
    ...breachesOf(state.plugins).map(({ error }) => asDiagnostic(error)),
    ...(!state.trusted && entries.some(({ wanted }) => wanted.enabled)
      ? [asDiagnostic(untrusted(state), "warning")]
      : []),
  ];
  const problems = general.map((fault): Problem => ({ ...fault, plugin: null }));
  for (const entry of entries)
    for (const fault of await checkEntry(workspace, state, entry)) problems.push({ ...fault, plugin: entry.id });
  return problems;
}

async function checkEntry(workspace: Workspace, state: State, entry: LockedEntry): Promise<Diagnostic[]> {
  const { home } = workspace;
  const { id, wanted, locked, personal } = entry;
  const loaded = await attempt(() => readInstalled(home, state, entry));
  if (isPlugportError(loaded)) {
    const folder = pluginFolder(home, id, locked);
    const changed = loaded.code === "release-mismatch" ? damagedFiles(dirname(folder), folder) : [];
    return [changed.length > 0 ? filesChanged("release-mismatch", "its files", changed) : asDiagnostic(loaded)];
  }

  const faults = [
    ...loaded.warnings
      .map((warning) => asFault(warning, loaded.plugin))
      .filter(({ severity }) => locked.unpinned ?? severity === "error"),
    ...checkPackages(home, state, entry, loaded),
    ...checkMachine(loaded),
    ...(await checkSettings(workspace, entry, loaded)),
  ].map((fault) =>
    locked.unpinned || !loaded.warnings.some(({ message }) => message === fault.message)
      ? fault
      : { ...fault, hint: `Tell its publisher, or try \`plugport update ${id}\`.` },
  );
  if (personal.unlisted) {
    const hint = "It goes on working, and gets no updates.";
    faults.push({ severity: "warning", code: "unlisted", message: `${locked.registry} no longer lists it.`, hint });
  }
  if (!wanted.enabled || !state.trusted) return faults;

  for (const { target } of edgesOf(state.plugins, nameKey(id))) {
    if (!target || target.wanted.enabled) continue;
    const message = `It needs ${target.id}, which is disabled.`;
    faults.push({ severity: "error", code: "dependency-not-running", message, hint: `Run \`plugport enable ${id}\`.` });
  }
  const approved = await attempt(() => loadApproved(home, state, entry));
  return [
    ...faults,
    ...(isPlugportError(approved) ? [asDiagnostic(approved)] : approved.warning ? [approved.warning] : []),
  ];
}

function checkPackages(home: string, state: State, entry: LockedEntry, loaded: Loaded): Diagnostic[] {
  const { packages, unpinned } = entry.locked;
  if (!packages) {
    const hint = `Run \`plugport update ${entry.id}\`.`;
    return needsOf(loaded)
      ? [{ severity: "error", code: "packages-missing", message: "Its npm packages are not locked.", hint }]
      : [];
  }
  if (unpinned) {
    const modules = join(describe(home, state, entry).path, "node_modules");
    const lacks =
      entry.wanted.enabled &&
      Object.keys(needsOf(loaded)?.dependencies ?? {}).find((name) => !existsSync(join(modules, name)));
    return lacks
      ? [
          {
            severity: "error",
            code: "packages-missing",
            message: `Its folder lacks the package ${lacks}.`,
            hint: "Run `plugport sync`, or `npm install` there if its node_modules is your own.",
          },
        ]
      : [];
  }
  const folder = inStore(home, PACKAGES, packagesKey(packages));
  const changed = damagedFiles(folder, folder);
  return changed.length > 0 ? [filesChanged("packages-changed", "its packages' files", changed)] : [];
}

async function checkSettings({ project }: Workspace, entry: LockedEntry, { plugin }: Loaded): Promise<Diagnostic[]> {
  const { id, wanted } = entry;
  const faults: Diagnostic[] = [];
  const values = await attempt(() => valuesOf(entry, plugin.settings, project));
  if (isPlugportError(values)) faults.push(asDiagnostic(values));
  for (const [{ key, type, sensitive }, value] of isPlugportError(values) ? [] : values) {
    const lost = [value]
      .flat()
      .find((path) => (type === "file" || type === "directory") && path !== "" && !existsSync(String(path)));
    const message = `The ${type} that ${key} names${sensitive ? "" : `, ${quote(lost)},`} is not there.`;
    if (lost !== undefined)
      faults.push({
        severity: "warning",
        code: "path-missing",
        message,
        hint: `Run \`plugport config ${id} ${shellWord(key)}\`.`,
      });
  }
  for (const key of Object.keys(wanted.settings ?? {})) {
    const setting = plugin.settings.find((each) => each.key === key);
    if (!setting) faults.push(asDiagnostic(unknownSetting(id, key, plugin.settings), "warning"));
    if (!setting?.sensitive) continue;
    const hint = `Run \`plugport config ${id} ${shellWord(key)}\`, which moves it out, and give a new value if that one was committed.`;
    faults.push({
      severity: "error",
      code: "secret-in-project",
      message: `plugport.json holds the secret ${key}.`,
      hint,
    });
  }
  for (const name of Object.keys(wanted.components ?? {})) {
    const found = await attempt(() => findComponent(id, componentNames(plugin.components), name));
    if (isPlugportError(found)) faults.push(asDiagnostic(found, "warning"));
  }
  return faults;
}

function filesChanged(code: string, what: string, paths: string[]): Diagnostic {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  const message = `Some of ${what} are gone or do not match their digest: ${paths.slice(0, MOST_NAMED).join(", ")}${more}.`;
  return { severity: "error", code, message, hint: SYNC_HINT };
}
