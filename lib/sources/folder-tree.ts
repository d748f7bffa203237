import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import { errorCode, PlugportError } from "../format/errors.ts";
import { quote } from "../format/text.ts";
import type { Tree, TreeEntry } from "../format/tree/tree.ts";

/** With no commit to say what is meant for publishing, these are taken to be private. */
const SKIPPED = /^(\.git|node_modules|\.env.*)$/i;

/** A folder outside git. Its calls are synchronous, so that a plugin of 20,000 files never has them all open. */
export function openFolderTree(root: string): Tree {
  const listings = new Map<string, Map<string, TreeEntry>>();

  function list(folder: string): Map<string, TreeEntry> {
    const entries = new Map<string, TreeEntry>();
    for (const name of readdirSync(join(root, folder)).filter((each) => !SKIPPED.test(each))) {
      // A name that is not UTF-8 cannot be found again. It fails the plugin that holds it, and no other.
      const stats = lstatSync(join(root, folder, name), { throwIfNoEntry: false });
      const kind = stats ? kindOf(stats) : "file";
      if (kind) entries.set(name, { kind, executable: ((stats?.mode ?? 0) & 0o100) !== 0, size: stats?.size ?? 0 });
    }
    listings.set(folder, entries);
    return entries;
  }

  function read(path: string): Uint8Array {
    const file = join(root, path);
    return lstatSync(file).isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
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
    return Promise.reject(new PlugportError("unreadable-file", message, "Let the registry's user read it."));
  }
}
