import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { errorCode, PlugportError } from "../format/errors.ts";
import { quote } from "../format/text.ts";
import { joinPath, splitPath } from "../format/tree/paths.ts";
import type { Tree, TreeEntry } from "../format/tree/tree.ts";

/** With no commit to say what is meant for publishing, these are taken to be private. */
const SKIPPED = /(^|\/)(\.git|node_modules|\.env[^/]*)$/i;

/**
 * Files on disk. `sift` leaves an entry out or says what it really is. The calls are synchronous, so that a plugin of
 * 20,000 files never has them all open.
 */
export function openFolderTree(
  root: string,
  sift = (path: string, entry: TreeEntry): TreeEntry | null => (SKIPPED.test(path) ? null : entry),
): Tree {
  const listings = new Map<string, Map<string, TreeEntry>>();

  function list(folder: string): Map<string, TreeEntry> {
    const entries = new Map<string, TreeEntry>();
    for (const name of readdirSync(`${root}/${folder}`)) {
      const path = joinPath(folder, name);
      // A name that is not UTF-8 cannot be found again. It fails the plugin that holds it, and no other.
      const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
      const kind = stats ? kindOf(stats) : "file";
      const entry =
        kind && sift(path, { kind, executable: ((stats?.mode ?? 0) & 0o100) !== 0, size: stats?.size ?? 0 });
      if (entry) entries.set(name, entry);
    }
    listings.set(folder, entries);
    return entries;
  }

  function read(path: string): Uint8Array {
    const [folder, name] = splitPath(path);
    const isLink = listings.get(folder)?.get(name)?.kind === "link";
    return isLink ? readlinkSync(`${root}/${path}`, "buffer") : readFileSync(`${root}/${path}`);
  }

  return {
    list: (folder) => attempt(folder, () => listings.get(folder) ?? list(folder)),
    read: (path) => attempt(path, () => read(path)),
  };
}

function kindOf(stats: Stats): TreeEntry["kind"] | null {
  if (stats.isSymbolicLink()) return "link";
  if (stats.isDirectory()) return "folder";
  return stats.isFile() ? "file" : null;
}

function attempt<T>(path: string, action: () => T): Promise<T> {
  try {
    return Promise.resolve(action());
  } catch (error) {
    const message = `${quote(path || ".")} cannot be read (${errorCode(error)}).`;
    return Promise.reject(new PlugportError("unreadable-file", message, "Check its permissions."));
  }
}
