import { LRUCache } from "lru-cache";
import { PlugportError } from "../../format/errors.ts";
import { quote } from "../../format/text.ts";
import { joinPath, splitPath, unsafePath } from "../../format/tree/paths.ts";
import type { Tree, TreeEntry } from "../../format/tree/tree.ts";
import type { OpenTree } from "../upstream.ts";
import { openObjectReader, type ObjectReader } from "./object-reader.ts";
import type { GitOptions } from "./run-git.ts";

/** A repository's commits, read from git's objects. With no checkout, no filter or line-ending rule can change a byte. */
export interface GitObjects {
  /** Whether this very object is here, and is a commit or a tag of one. */
  hasCommit(id: string): Promise<boolean>;
  treeAt(commit: string): Tree;
  close(): void;
}

export interface ObjectOptions extends GitOptions {
  /** Collects the files that a partial clone lacks, which then read as empty. Without it, reading one is an error. */
  absent?: Set<string>;
}

type Listing = ReadonlyMap<string, TreeEntry>;

const KINDS: Record<string, TreeEntry["kind"]> = { 4: "folder", 10: "link", 14: "submodule" };
const ENTRIES_KEPT = 200_000;

export function openObjects(repository: string, options: ObjectOptions): GitObjects {
  const readers: Partial<Record<"bytes" | "sizes", ObjectReader>> = {};
  const reader = (reads: "bytes" | "sizes"): ObjectReader =>
    (readers[reads] ??= openObjectReader(repository, reads, options));
  // By id, since neighbouring commits share nearly all their folders.
  const listings = new LRUCache<string, Listing>({ maxSize: ENTRIES_KEPT, sizeCalculation: ({ size }) => size + 1 });

  async function readFolder(name: string, path: string): Promise<Listing> {
    const folder = await reader("bytes").read(name);
    if (!folder) throw notThere(path);
    const entries = parseFolder(folder.bytes, folder.id.length / 2, path);
    const sized = [...entries.values()].filter(({ kind }) => kind === "file" || kind === "link");
    await Promise.all(
      sized.map(async (entry) => (entry.size = (await reader("sizes").read(entry.id ?? ""))?.size ?? 0)),
    );
    listings.set(name, entries);
    return entries;
  }

  function treeAt(commit: string): Tree {
    const folders = new Map<string, Promise<Listing>>();
    const entryAt = async (path: string): Promise<TreeEntry | undefined> => {
      const [folder, name] = splitPath(path);
      return (await list(folder)).get(name);
    };
    const find = async (path: string): Promise<Listing> => {
      const entry = path === "" ? { kind: "folder", id: `${commit}^{tree}` } : await entryAt(path);
      return entry?.kind === "folder" ? (listings.get(entry.id ?? "") ?? readFolder(entry.id ?? "", path)) : new Map();
    };
    function list(path: string): Promise<Listing> {
      const listing = folders.get(path) ?? find(path);
      folders.set(path, listing);
      return listing;
    }
    return {
      list,
      async read(path) {
        const id = (await entryAt(path))?.id ?? "";
        const file = await reader("bytes").read(id);
        if (!file && !options.absent?.add(id)) throw notThere(path);
        return file?.bytes ?? new Uint8Array();
      },
    };
  }

  return {
    hasCommit: async (id) => (await reader("sizes").read(`${id}^{commit}`)) !== null,
    treeAt,
    close: () => Object.values(readers).forEach((each) => each.close()),
  };
}

export function openCommit(repository: string, commit: string, options: GitOptions): OpenTree {
  const objects = openObjects(repository, options);
  return { ...objects.treeAt(commit), close: () => objects.close() };
}

/** A tree object is a run of "<octal mode> <name>\0<id>". */
function parseFolder(bytes: Buffer, idLength: number, path: string): Map<string, TreeEntry> {
  const entries = new Map<string, TreeEntry>();
  for (let at = 0; at < bytes.length;) {
    const [space, end] = [bytes.indexOf(" ", at), bytes.indexOf(0, at)];
    if (space < 0 || end <= space) throw notThere(path);
    const mode = Number.parseInt(bytes.toString("latin1", at, space), 8);
    const name = bytes.toString("utf8", space + 1, end);
    // git itself never writes these. Names that are not UTF-8 can look alike here, and are refused one by one later.
    if (name === "" || name.includes("/") || (entries.has(name) && !name.includes("\ufffd")))
      throw unsafePath(joinPath(path, name), "is not one plain name in its folder");
    at = end + 1 + idLength;
    const kind = KINDS[mode >> 12] ?? "file";
    entries.set(name, {
      kind,
      executable: kind === "file" && (mode & 0o100) !== 0,
      size: 0,
      id: bytes.toString("hex", end + 1, at),
    });
  }
  return entries;
}

function notThere(path: string): PlugportError {
  return new PlugportError(
    "fetch-failed",
    `git cannot read ${quote(path || ".")} from the repository.`,
    "Check the repository with `git fsck`, then try again.",
  );
}
