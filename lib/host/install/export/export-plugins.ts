// Writes a scope's locked plugins as a marketplace folder, with the builder that makes a registry's feeds.
import { basename, join, relative, resolve } from "node:path";
import { dependenciesFirst } from "../../../format/dependencies.ts";
import { PlugportError } from "../../../format/errors.ts";
import { marketplaceFileOf, whyLeftOut, type FeedEntry } from "../../../format/feed/marketplace-file.ts";
import { feedName } from "../../../format/feed/names.ts";
import { changesFor, withChanges } from "../../../format/feed/served-files.ts";
import { isName, NAME_HINT, nameKey, nameOf } from "../../../format/identity.ts";
import { CLAUDE_MARKETPLACE } from "../../../format/marketplace/locations.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { quote } from "../../../format/text.ts";
import { pluginFile, type PluginFiles } from "../../../format/tree/files.ts";
import { versionCandidates } from "../../../format/version.ts";
import type { ExportOptions, ExportResult } from "../../types.ts";
import { breachesOf, edgesOf } from "../plan/graph.ts";
import { bring, planning, type Plan } from "../plan/plan.ts";
import { learnStandings } from "../policy/learn-standings.ts";
import { subjectOf } from "../policy/subject.ts";
import { sharedFaultsOf } from "../state/drift.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { linkedPath } from "../state/paths.ts";
import { readState } from "../state/read-state.ts";
import { isLocked, put, requireTrust, type LockedEntry, type State } from "../state/state.ts";
import { pathBase, type Workspace } from "../state/workspace.ts";
import { loadPlugin } from "../store/store.ts";
import { writeExport, type ExportFolder } from "./export-folder.ts";

export async function exportPlugins(
  workspace: Workspace,
  folder: string,
  options: ExportOptions,
): Promise<ExportResult> {
  const path = resolve(pathBase(workspace), folder);
  const state = await readState(workspace, options.scope ?? "project");
  if (options.name !== undefined && !isName(options.name))
    throw new PlugportError("invalid-name", `${quote(options.name)} cannot be a marketplace's name.`, NAME_HINT);
  return planning(
    workspace,
    state,
    (plan) =>
      writeExport(path, async (target) => {
        const name =
          (options.name === undefined && target.earlierName) || feedName(options.name ?? usualName(plan.state));
        return { name, path, ...(await fill(plan, target, name)) };
      }),
    options.offline,
  );
}

async function fill(
  plan: Plan,
  target: ExportFolder,
  marketplace: string,
): Promise<Pick<ExportResult, "plugins" | "leftOut">> {
  const { session, state, draft } = plan;
  const locked = requireWholeLock(state);
  if (!session.offline) await learnStandings(plan);
  const gate = session.gate();
  const refusals = new Map(locked.map((entry) => [entry.id, gate.refusalOf(subjectOf(entry, state.scope))]));
  const allowed = locked.filter(({ id }) => !refusals.get(id));
  await session.each(allowed, async (entry) => put(draft, { ...entry, locked: await bring(plan, entry) }));
  const [breach] = breachesOf(draft);
  if (breach) throw breach.error;

  const leftOut = [...refusals].flatMap(([id, refusal]) =>
    refusal ? { id, code: refusal.code, reason: refusal.message } : [],
  );
  const exported: { id: string; entry: FeedEntry; formerIds: string[] }[] = [];
  const ordered = dependenciesFirst(draft.keys(), (id) => edgesOf(draft, id).map((edge) => edge.id));
  for (const each of ordered.map((id) => draft.get(id)).filter(isLocked)) {
    if (refusals.get(each.id)) continue;
    const { id, locked: record } = each;
    const { plugin, files } = loadPlugin(session.home, id, record);
    if (record.unpinned) requireOutside(state, each, files, target.path);
    const edges = edgesOf(draft, nameKey(id));
    const missing = leftOut.find((other) => edges.some((edge) => edge.id === nameKey(other.id)));
    const reason = whyLeftOut(plugin) ?? (missing ? `It needs ${missing.id}, which is left out.` : null);
    if (reason !== null) {
      leftOut.push({ id, code: "not-for-clients", reason });
      continue;
    }
    requireDistinct(exported, id);
    const dependencies = edges.map((edge) => ({
      name: nameOf(edge.target?.id ?? edge.id),
      marketplace: null,
      range: edge.range,
    }));
    const release = { ...plugin, version: versionOf(record), dependencies };
    const source = target.add(
      plugin.name,
      withChanges(files.values(), changesFor(release, files), (path, bytes) => pluginFile(path, bytes, false)),
    );
    const identity = { id, release: plugin.release, digest: plugin.digest };
    exported.push({ id, entry: { ...release, source, identity }, formerIds: record.renamedFrom ?? [] });
    warnOfUncarried(plan, each);
  }

  const entries = exported.map(({ entry }) => entry);
  const taken = new Set(entries.map(({ name }) => nameKey(name)));
  const renames = exported.flatMap(({ entry, formerIds }) =>
    formerIds.map(nameOf).flatMap((former): [string, string][] => (taken.has(former) ? [] : [[former, entry.name]])),
  );
  if (entries.length === 0 && leftOut.every(({ code }) => code === "not-for-clients"))
    throw new PlugportError(
      "nothing-to-export",
      `None of the locked plugins can be exported. ${leftOut
        .map(({ id, reason }) => `${id}: ${reason}`)
        .slice(0, 3)
        .join(" ")}`,
      "`plugport mcp` serves any plugin's tools to these clients.",
    );
  target.finish(
    marketplaceFileOf({ name: marketplace, description: "", owner: null, entries, renames, isExport: true }),
  );
  return {
    plugins: exported.map(({ id, entry: { name, version, dependencies } }) => ({
      id,
      name,
      version,
      needs: dependencies.map((each) => each.name),
    })),
    leftOut,
  };
}

function requireWholeLock(state: State): LockedEntry[] {
  const [fault] = sharedFaultsOf(state);
  if (fault) throw new PlugportError("lock-outdated", `The lockfile cannot be exported as it is: ${fault}.`, SYNC_HINT);
  const locked = [...state.plugins.values()].filter(isLocked);
  if (locked.length === 0)
    throw new PlugportError(
      "nothing-to-export",
      `No plugin is locked in ${state.files.folder}.`,
      "Install some with `plugport install`.",
    );
  // A link can name any folder on this machine, and an export is made to be passed on.
  if (locked.some((entry) => entry.locked.unpinned)) requireTrust(state);
  return locked;
}

/** Or each export would hold the one before. */
function requireOutside(state: State, { id, locked }: LockedEntry, files: PluginFiles, path: string): void {
  if (!files.has(relative(linkedPath(state.files.folder, locked.source ?? ""), join(path, CLAUDE_MARKETPLACE)))) return;
  throw new PlugportError(
    "export-in-the-way",
    `${path} is among the files of ${id}.`,
    "Export to a folder outside it, or have git ignore this one.",
  );
}

function requireDistinct(exported: { id: string }[], id: string): void {
  const rival = exported.find((each) => nameKey(nameOf(each.id)) === nameKey(nameOf(id)));
  if (!rival) return;
  throw new PlugportError(
    "name-clash",
    `${rival.id} and ${id} would both go by ${quote(nameOf(id))}, and a marketplace holds each name once.`,
    "Uninstall one of them, or move it to the other scope.",
  );
}

/** Claude Code updates only when the version changes, and only a registry sees to it that it does. */
function versionOf({ registry, version, declaredVersion, release }: LockedPlugin): string {
  const [first, suffixed] = versionCandidates(declaredVersion, release);
  return (registry === undefined && (declaredVersion === null ? first : suffixed)) || version;
}

function warnOfUncarried({ session }: Plan, { id, wanted, locked }: LockedEntry): void {
  const uncarried = [
    Object.keys(wanted.settings ?? {}).length > 0 && "its settings",
    Object.values(wanted.components ?? {}).includes(false) && "the components that you switched off",
    locked.packages && "its npm packages",
  ].filter(Boolean);
  if (uncarried.length > 0)
    session.warn(
      "not-exported",
      `The export of ${id} knows nothing of ${uncarried.join(", or ")}.`,
      "Set that up in the client.",
    );
}

function usualName({ scope, files }: State): string {
  const words =
    scope === "project"
      ? basename(files.folder)
          .toLowerCase()
          .match(/[a-z0-9]+/g)
      : null;
  return (words ?? ["my", "plugins"]).join("-").slice(0, 64);
}
