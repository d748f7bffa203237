import { splitPath } from "./paths.ts";
import type { Tree, TreeEntry } from "./tree.ts";

export interface HeldFile {
  path: string;
  kind: "file" | "link";
  /** A file's bytes, or a link's target. */
  bytes: Uint8Array;
  executable: boolean;
}

export function memoryTree(files: HeldFile[]): Tree {
  const folders = new Map<string, Map<string, TreeEntry>>();

  function add(path: string, entry: TreeEntry): void {
    const [folder, name] = splitPath(path);
    const siblings = folders.get(folder);
    folders.set(folder, (siblings ?? new Map<string, TreeEntry>()).set(name, entry));
    if (!siblings && folder !== "") add(folder, { kind: "folder", executable: false, size: 0 });
  }

  for (const { path, kind, bytes, executable } of files) add(path, { kind, executable, size: bytes.length });
  const bytesByPath = new Map(files.map(({ path, bytes }) => [path, bytes]));
  return {
    list: (folder) => Promise.resolve(folders.get(folder) ?? new Map()),
    read: (path) => Promise.resolve(bytesByPath.get(path) ?? new Uint8Array()),
  };
}
