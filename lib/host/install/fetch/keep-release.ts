import { hexOf } from "../../../format/digest.ts";
import type { LockedPackages, LockedPlugin } from "../../../format/stored.ts";
import { needsOf, packageNotices } from "../packages/needs.ts";
import { isSame } from "../state/is-same.ts";
import { pluginFolder } from "../store/layout.ts";
import type { Loaded } from "../store/loaded.ts";
import { hasPackagesBeside, readFromStore, writeToStore } from "../store/store.ts";
import type { Session } from "./session.ts";

/** Where a release came from, which its files cannot say. */
export type Origin = Pick<LockedPlugin, "version" | "source" | "registry" | "requested" | "unpinned" | "renamedFrom">;

/** A release that is whole in the store. `wasStored` is false if any of it had to be written. */
export interface Kept {
  id: string;
  locked: LockedPlugin;
  wasStored: boolean;
}

/**
 * Puts verified files in the store with their packages, and makes their lock record. `earlier` is what the scope had
 * locked: the same release keeps its packages, and another starts from them.
 */
export async function keepRelease(
  session: Session,
  id: string,
  loaded: Loaded & { folder?: string },
  origin: Origin,
  earlier: LockedPlugin | null,
): Promise<Kept> {
  const { home, lease } = session;
  const { release } = loaded.plugin;
  await lease.hold([hexOf(release)]);
  const needs = needsOf(loaded);
  let packages: LockedPackages | undefined;
  let wasInstalled = false;
  if (needs) {
    const { installPackages, lockPackages } = await import("../packages/provide-packages.ts");
    // Every edit of a linked plugin is a new release.
    const isSameLink = origin.unpinned && isSame(packagesNamedBy(earlier), packagesNamedBy(loaded.plugin));
    const same = earlier?.release === release || isSameLink ? earlier?.packages : undefined;
    packages = same ?? (await lockPackages(session, id, release, needs, earlier?.packages));
    wasInstalled = await installPackages(session, id, needs, packages);
  }
  const locked = lockRecord(loaded, origin, packages);
  const folder = pluginFolder(home, id, locked);
  const isThere =
    loaded.folder === folder || (origin.requested !== undefined && readFromStore(home, id, locked) !== null);
  const isWhole = isThere && hasPackagesBeside(folder, locked);
  if (!isWhole) writeToStore(home, lease, id, locked, loaded.files);
  if (earlier?.release !== release) {
    const leftOut = loaded.warnings.filter(({ code }) => /^(link-|submodule$)/.test(code));
    for (const { code, message, hint } of [...leftOut, ...packageNotices(loaded)]) session.warn(code, message, hint);
  }
  return { id, locked, wasStored: isWhole && !wasInstalled };
}

export function lockRecord({ plugin }: Loaded, origin: Origin, packages: LockedPackages | undefined): LockedPlugin {
  const { version, source, registry, requested, unpinned, renamedFrom } = origin;
  const { declaredVersion, format, release, digest, entry, dependencies, capabilities, settings } = plugin;
  const required = settings.filter((setting) => setting.required && setting.default === null).map(({ key }) => key);
  return {
    version,
    registry,
    requested,
    source,
    unpinned,
    renamedFrom,
    declaredVersion,
    format,
    release,
    digest,
    entry,
    dependencies,
    capabilities,
    requiredSettings: required.length > 0 ? required : undefined,
    packages,
  };
}

function packagesNamedBy(release: Pick<LockedPlugin, "capabilities"> | null): unknown {
  return release?.capabilities.filter(({ kind }) => kind === "package");
}
