import { posix } from "node:path";
import { decodeText } from "../text.ts";
import { joinPath } from "./paths.ts";

export interface TreeEntry {
  kind: "file" | "folder" | "link" | "submodule";
  executable: boolean;
  size: number;
  /** git's name for it, which for a submodule is the recorded commit. */
  id?: string;
}

/** Files as git objects or a folder hold them. Paths are relative, "" is the root, and links are not followed. */
export interface Tree {
  list(folder: string): Promise<ReadonlyMap<string, TreeEntry>>;
  /** A file's bytes, or a link's target. */
  read(path: string): Promise<Uint8Array>;
}

export interface Located extends TreeEntry {
  kind: "file" | "folder";
  /** Where it really is, with no link on the way. */
  path: string;
}

export interface NotLocated {
  kind: "missing" | "loop" | "outside" | "submodule";
  path: string;
  /** A submodule's recorded commit, and the rest of the path, which lies in it. */
  within?: { commit: string | undefined; path: string };
}

const MOST_LINKS = 40;
const LONGEST_LINK = 4096;

/** Follows a path as a file system would, without ever leaving the tree. */
export async function locate(tree: Tree, path: string): Promise<Located | NotLocated> {
  const pending = path.split("/").toReversed();
  let here = folderAt("");
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (here.kind !== "folder") return { kind: "missing", path };
    if (name === "..") {
      if (here.path === "") return { kind: "outside", path };
      here = folderAt(here.path.includes("/") ? posix.dirname(here.path) : "");
      continue;
    }
    const next = joinPath(here.path, name);
    const entry = (await tree.list(here.path)).get(name);
    if (!entry) return { kind: "missing", path };
    if (entry.kind === "submodule")
      return { kind: "submodule", path: next, within: { commit: entry.id, path: pending.toReversed().join("/") } };
    if (entry.kind !== "link") {
      here = { ...entry, kind: entry.kind, path: next };
      continue;
    }
    if (++links > MOST_LINKS) return { kind: "loop", path };
    if (entry.size > LONGEST_LINK) return { kind: "missing", path };
    const target = decodeText(await tree.read(next));
    if (target.startsWith("/")) return { kind: "outside", path };
    pending.push(...target.split("/").toReversed());
  }
  return here;
}

function folderAt(path: string): Located {
  return { kind: "folder", executable: false, size: 0, path };
}
