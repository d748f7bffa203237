import { dependenciesAt } from "../../../format/dependencies.ts";
import { hexOf } from "../../../format/digest.ts";
import type { Setting } from "../../../format/model.ts";
import type { LockedPackages, LockedPlugin } from "../../../format/stored.ts";
import { keepPackages } from "../packages/keep-packages.ts";
import { packageNotices } from "../packages/needs.ts";
import { hasPackagesBeside, pluginFolder } from "../store/layout.ts";
import { leftOutOf, type Loaded } from "../store/loaded.ts";
import { readFromStore, writeToStore } from "../store/store.ts";
import type { Session } from "./session.ts";

/** Where a release came from, which its files cannot say. */
export type Origin = Pick<
  LockedPlugin,
  "version" | "source" | "origin" | "registry" | "requested" | "unpinned" | "renamedFrom"
>;

/** A release that is whole in the store. `wasStored` is false if any of it had to be written. */
export interface Kept {
  id: string;
  locked: LockedPlugin;
  wasStored: boolean;
}

/**
 * Puts verified files in the store with their packages, and makes their lock record. `earlier` is what the scope had
 * locked, and is the origin itself when the release is only being restored.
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
  const { packages, wasInstalled } = await keepPackages(session, id, loaded, earlier, origin === earlier);
  const locked = lockRecord(loaded, origin, packages);
  const folder = pluginFolder(home, id, locked);
  const isThere =
    loaded.folder === folder || (origin.requested !== undefined && readFromStore(home, id, locked) !== null);
  const isWhole = isThere && hasPackagesBeside(folder, locked);
  if (!isWhole) writeToStore(home, lease, id, locked, loaded.files);
  if (earlier?.release !== release) {
    for (const { code, message, hint } of [...leftOutOf(loaded), ...packageNotices(loaded)])
      session.warn(code, message, hint);
  }
  return { id, locked, wasStored: isWhole && !wasInstalled };
}

/** In the lockfile's order, where what a reviewer looks at comes first. */
export function lockRecord({ plugin }: Loaded, origin: Origin, packages: LockedPackages | undefined): LockedPlugin {
  const { version, source, registry, requested, unpinned, renamedFrom } = origin;
  const { declaredVersion, format, release, digest, entry, dependencies, capabilities, settings } = plugin;
  const keysWhere = (test: (setting: Setting) => boolean): string[] | undefined =>
    settings.some(test) ? settings.filter(test).map(({ key }) => key) : undefined;
  return {
    version,
    registry,
    requested,
    origin: origin.origin,
    source,
    unpinned,
    capabilities,
    dependencies: dependenciesAt(origin, dependencies),
    renamedFrom,
    requiredSettings: keysWhere((setting) => setting.required && setting.default === null),
    secretSettings: keysWhere(({ sensitive }) => sensitive),
    declaredVersion,
    format,
    release,
    digest,
    entry,
    packages,
  };
}
