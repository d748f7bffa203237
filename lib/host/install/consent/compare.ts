import { capabilityKey, changedFiles, difference } from "../../../format/compare.ts";
import type { Snapshot } from "../../../format/stored.ts";
import type { Change, Scope } from "../../types.ts";
import { packageList } from "../packages/package-list.ts";
import { sharedSettingsOf } from "../settings/values.ts";
import { isSame } from "../state/is-same.ts";
import { readFromStore } from "../store/store.ts";

/** `after` holds the capabilities of its own files. The patches are left for `withPatches`. */
export function compareReleases(home: string, scope: Scope, before: Snapshot | null, after: Snapshot): Change {
  const isSameRelease = before?.locked.release === after.locked.release;
  const old = before && !isSameRelease ? readFromStore(home, before.id, before.locked) : null;
  const next = old && readFromStore(home, after.id, after.locked);
  const files = isSameRelease ? [] : old && next && changedFiles(old, next);

  // Anyone can edit a lockfile's list, so an approval on its word covers that list and no more.
  const real = isSameRelease ? after.locked.capabilities : old?.plugin.capabilities;
  const shown = (before?.approved === "on-word" ? null : real) ?? before?.locked.capabilities ?? [];
  const capabilities = difference(shown, after.locked.capabilities, capabilityKey);
  const packages = difference(
    packageList(before?.locked.packages),
    packageList(after.locked.packages),
    (each) => `${each.label} ${each.integrity}`,
  );
  const [was, is] = [before ? sharedSettingsOf(before) : {}, sharedSettingsOf(after)];
  const settings = Object.keys({ ...was, ...is })
    .filter((key) => !isSame(was[key], is[key]))
    .map((key) => ({ key, from: was[key] ?? null, to: is[key] ?? null }));

  const lists = [capabilities.added, capabilities.removed, settings];
  const mayRunOthers = files ? files.some(({ runs }) => runs) : after.locked.capabilities.length > 0;
  return {
    id: after.id,
    scope,
    from: before?.locked.version ?? null,
    to: after.locked.version,
    sameVersion: isSameVersion(before, after),
    needsConsent:
      !before ||
      mayRunOthers ||
      lists.some(({ length }) => length > 0) ||
      !isSame(before.locked.packages, after.locked.packages),
    capabilities,
    packages: { added: packages.added.map(({ label }) => label), removed: packages.removed.map(({ label }) => label) },
    settings,
    files,
  };
}

export function isSameVersion(before: Pick<Snapshot, "locked"> | null, { locked }: Pick<Snapshot, "locked">): boolean {
  const { release, declaredVersion, unpinned } = locked;
  return (
    declaredVersion !== null &&
    !unpinned &&
    before?.locked.declaredVersion === declaredVersion &&
    before.locked.release !== release
  );
}
