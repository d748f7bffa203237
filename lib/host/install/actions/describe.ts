import { existsSync, statSync } from "node:fs";
import { splitId } from "../../../format/identity.ts";
import { subjectOf } from "../../../format/validate/subject.ts";
import type { InstalledPlugin } from "../../types.ts";
import { isApproved } from "../consent/approval.ts";
import { packageList } from "../packages/package-list.ts";
import { lookUp, sharedSettingsOf } from "../settings/values.ts";
import { linkedPath } from "../state/paths.ts";
import { isLocked, overrides, type LockedEntry, type State } from "../state/state.ts";
import { pluginFolder } from "../store/layout.ts";

/** From the state alone. `project` is given for a plugin of the user's scope, which it may override. */
export function describe(home: string, state: State, entry: LockedEntry, project?: State): InstalledPlugin {
  const { id, wanted, locked, personal } = entry;
  const { version, release, digest, format, source, capabilities } = locked;
  const path = locked.unpinned ? linkedRoot(state, source ?? "") : pluginFolder(home, id, locked);
  return {
    id,
    name: splitId(id).name,
    version,
    release,
    digest,
    format,
    scope: state.scope,
    registry: locked.registry ?? null,
    origin: locked.origin,
    source,
    unpinned: locked.unpinned ?? false,
    dependency: wanted.dependency ?? false,
    enabled: wanted.enabled ?? false,
    approved: isApproved(entry),
    approvedVersion: personal.approval?.locked.version ?? null,
    present: existsSync(path),
    overridden: state.scope === "user" && project !== undefined && overrides(project, id),
    unlisted: personal.unlisted ?? false,
    missingSettings: (locked.requiredSettings ?? []).filter(
      (key) => lookUp(entry, key, locked.secretSettings?.includes(key)) === null,
    ),
    sharedSettings: sharedSettingsOf(entry),
    switchedOff: Object.entries(wanted.components ?? {}).flatMap(([name, isOn]) => (isOn ? [] : name)),
    path,
    foundIn: null,
    capabilities,
    packages: packageList(locked.packages).map(({ label }) => label),
  };
}

export function describeAll(
  home: string,
  state: State,
  ids: Iterable<string> = state.plugins.keys(),
  project?: State,
): InstalledPlugin[] {
  return Array.from(ids, (id) => state.plugins.get(id))
    .filter(isLocked)
    .map((entry) => describe(home, state, entry, project));
}

function linkedRoot({ files }: State, source: string): string {
  const path = linkedPath(files.folder, source);
  const stats = existsSync(path) ? statSync(path) : null;
  return stats ? subjectOf(path, stats.isDirectory(), false).folder : path;
}
