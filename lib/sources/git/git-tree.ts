import type { Tree, TreeEntry } from "../../format/tree/tree.ts";
import { openObjectReader } from "./object-reader.ts";
import { runGit } from "./run-git.ts";

const KINDS: Record<string, TreeEntry["kind"]> = { "040000": "folder", "120000": "link", "160000": "submodule" };

/** A commit's files, read from git's objects. With no checkout, no filter or line-ending rule can change a byte. */
export async function openGitTree(
  repository: string,
  commit: string,
  signal: AbortSignal,
): Promise<Tree & { close(): void }> {
  const listing = await runGit(repository, ["ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit], { signal });
  const folders = new Map<string, Map<string, TreeEntry & { id: string }>>();
  for (const [, mode = "", id = "", size, path = ""] of listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
    const [folder, name] = splitPath(path);
    const entry = { kind: KINDS[mode] ?? "file", executable: mode === "100755", size: Number(size) || 0, id };
    folders.set(folder, (folders.get(folder) ?? new Map()).set(name, entry));
  }

  const objects = openObjectReader(repository, signal);
  return {
    list: (folder) => Promise.resolve(folders.get(folder) ?? new Map()),
    read(path) {
      const [folder, name] = splitPath(path);
      return objects.read(folders.get(folder)?.get(name)?.id ?? "");
    },
    close: () => objects.close(),
  };
}

function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}
