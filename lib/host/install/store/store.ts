// The store is shared by all of a user's projects, and is read and written synchronously: for many small files that
// is several times faster, and it never has more than one open.
import { existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hexOf } from "../../../format/digest.ts";
import { PlugportError } from "../../../format/errors.ts";
import type { PinnedRelease } from "../../../format/model.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { filesByPath, type PluginFile, type PluginFiles } from "../../../format/tree/files.ts";
import { moveIfFree, moveIn, namesIn, writeFiles } from "../disk.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { FILE_LIST, listedFiles, writeFileList } from "./file-list.ts";
import { hasPackagesBeside, inStore, NODE_MODULES, PACKAGES, packagesKey, pluginFolder } from "./layout.ts";
import type { Lease } from "./lease.ts";
import type { Loaded } from "./loaded.ts";
import { verifyRelease } from "./verify-release.ts";

/** Null when the store lacks the release, or its files have changed. */
export function readFromStore(home: string, id: string, locked: LockedPlugin): Loaded | null {
  return readFolder(pluginFolder(home, id, locked), id, locked);
}

export function loadPlugin(home: string, id: string, locked: LockedPlugin): Loaded {
  const folder = pluginFolder(home, id, locked);
  const loaded = readFolder(folder, id, locked);
  if (loaded && hasPackagesBeside(folder, locked)) return loaded;
  if (existsSync(folder))
    throw new PlugportError("release-mismatch", `The installed files of ${id} do not match plugport.lock.`, SYNC_HINT);
  throw new PlugportError("not-in-store", `${id}@${locked.version} is not installed on this machine.`, SYNC_HINT);
}

/** The release under any name, and with any packages. `folder` is tried first. */
export function findInStore(
  home: string,
  id: string,
  pinned: PinnedRelease,
  folder: string,
): (Loaded & { folder: string }) | null {
  const hex = hexOf(pinned.release);
  const hasPackages = pinned.capabilities.some(({ kind }) => kind === "package");
  const slots = hasPackages ? namesIn(inStore(home)).filter((slot) => slot.startsWith(hex)) : [hex];
  const folders = slots
    .filter((slot) => existsSync(inStore(home, slot)))
    .flatMap((slot) => pluginsIn(inStore(home, slot)).map((name) => inStore(home, slot, name)));
  for (const each of folders.toSorted((a, b) => Number(b === folder) - Number(a === folder))) {
    const loaded = readFolder(each, id, pinned);
    if (loaded) return { ...loaded, folder: each };
  }
  return null;
}

export function pluginsIn(slot: string): string[] {
  return namesIn(slot).filter((name) => !name.startsWith(".") && name !== NODE_MODULES);
}

/** Takes verified files. They are staged inside the store and renamed, so a plugin's folder is whole or absent. */
export function writeToStore(home: string, lease: Lease, id: string, locked: LockedPlugin, files: PluginFiles): void {
  const folder = pluginFolder(home, id, locked);
  const [slot, staging] = [dirname(folder), lease.stagingPath()];
  const staged = join(staging, basename(folder));
  mkdirSync(staging);
  writeFiles(staged, files.values());
  writeFileList(staging, files.values());
  if (locked.packages)
    symlinkSync(join("..", PACKAGES, packagesKey(locked.packages), NODE_MODULES), join(staging, NODE_MODULES));
  if (moveIfFree(staging, slot)) return;

  // Another process got there first, the release is there under another name, or a damaged copy is in the way.
  for (const name of locked.packages ? [FILE_LIST, NODE_MODULES] : [FILE_LIST])
    renameSync(join(staging, name), join(slot, name));
  moveIn(
    staged,
    folder,
    () => readFolder(folder, id, locked) !== null,
    () => lease.stagingPath(),
  );
}

function readFolder(folder: string, id: string, pinned: PinnedRelease): Loaded | null {
  const files: PluginFile[] = [];
  for (const [, file] of listedFiles(dirname(folder), folder)) {
    if (!file) return null;
    files.push(file);
  }
  return verifyRelease(id, pinned, filesByPath(files));
}
