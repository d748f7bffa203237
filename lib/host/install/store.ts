// The store is shared by all of a user's projects, and is read and written synchronously: for many small files that
// is several times faster, and it never has more than one open.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import type { PinnedRelease } from "../../format/model.ts";
import type { Plugin } from "../../format/plugin/read-plugin.ts";
import { filesByPath, pluginFile, type PluginFile, type PluginFiles } from "../../format/tree/files.ts";
import { installHint, type LockedProjectPlugin } from "./find-plugin.ts";
import { verifyRelease } from "./verify-release.ts";
import { pluginFolder, type Workspace } from "./workspace.ts";

/** Lists the release's own files, so that those a plugin generates later do not count as tampering. */
const FILE_LIST = ".files.json";

/** Null when the store lacks the release, or its files have changed. */
export function readFromStore(workspace: Workspace, id: string, pinned: PinnedRelease): Plugin | null {
  const folder = pluginFolder(workspace, id, pinned.release);
  let files: PluginFile[];
  try {
    const list = JsonNode.of(JSON.parse(readFileSync(join(dirname(folder), FILE_LIST), "utf8")), FILE_LIST);
    files = list.entries().map(([path, mode]) => {
      const executable = mode.value === 755 && (statSync(join(folder, path)).mode & 0o100) !== 0;
      return pluginFile(path, readFileSync(join(folder, path)), executable);
    });
  } catch {
    return null;
  }
  return verifyRelease(id, pinned, filesByPath(files));
}

export function loadPlugin(workspace: Workspace, plugin: LockedProjectPlugin): Plugin {
  const { id, locked } = plugin;
  const loaded = readFromStore(workspace, id, locked);
  if (loaded) return loaded;
  if (existsSync(pluginFolder(workspace, id, locked.release))) {
    throw new PlugportError(
      "release-mismatch",
      `The installed files of ${id} do not match plugport.lock.`,
      installHint(plugin),
    );
  }
  throw new PlugportError(
    "not-in-store",
    `${id}@${locked.version} is not installed on this machine.`,
    installHint(plugin),
  );
}

/** Takes verified files. They are staged inside the store and renamed, so a plugin's folder is whole or absent. */
export function writeToStore(workspace: Workspace, id: string, pinned: PinnedRelease, files: PluginFiles): void {
  const folder = pluginFolder(workspace, id, pinned.release);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = mkdtempSync(join(dirname(folder), ".staging-"));
  try {
    const staged = join(staging, basename(folder));
    for (const parent of new Set(Array.from(files.keys(), dirname)))
      mkdirSync(join(staged, parent), { recursive: true });
    for (const { path, bytes, executable } of files.values())
      writeFileSync(join(staged, path), bytes, { mode: executable ? 0o755 : 0o644, flag: "wx" });
    const list = Object.fromEntries(
      Array.from(files.values(), ({ path, executable }) => [path, executable ? 755 : 644]),
    );
    writeFileSync(join(staging, FILE_LIST), JSON.stringify(list));
    renameSync(join(staging, FILE_LIST), join(dirname(folder), FILE_LIST));
    try {
      renameSync(staged, folder);
    } catch (error) {
      if (errorCode(error) !== "ENOTEMPTY" && errorCode(error) !== "EEXIST") throw error;
      // Either another process got there first, or a damaged copy is in the way.
      if (readFromStore(workspace, id, pinned)) return;
      renameSync(folder, join(staging, ".damaged"));
      renameSync(staged, folder);
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
