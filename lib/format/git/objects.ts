// Git's objects for a repository of one commit. The same files and message always give the same id.
import { createHash } from "node:crypto";
import { constants, deflateSync } from "node:zlib";

export interface GitObject {
  type: "commit" | "tree" | "blob";
  id: string;
  size: number;
  /** Its bytes as a zlib stream, in parts. */
  deflated(): Promise<Uint8Array[]>;
}

export interface GitFile {
  path: string;
  executable: boolean;
  blob: GitObject;
}

export interface Commit {
  id: string;
  /** Each once. */
  objects: GitObject[];
}

type Folder = Map<string, Folder | GitFile>;

/** Part of every commit id that a client has pinned, so it can never change. */
const SIGNATURE = "Plugport <feed@plugport.invalid> 946684800 +0000";

export function gitObject(type: GitObject["type"], bytes: Uint8Array): GitObject {
  let deflated: Uint8Array | undefined;
  return {
    type,
    id: createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex"),
    size: bytes.length,
    deflated: () =>
      Promise.resolve([(deflated ??= Buffer.from(deflateSync(bytes, { level: constants.Z_BEST_SPEED })))]),
  };
}

export function commitOf(files: GitFile[], message: string): Commit {
  const objects = new Map(files.map(({ blob }) => [blob.id, blob]));
  function addTree(folder: Folder): string {
    const lines = Array.from(folder, ([name, child]) =>
      child instanceof Map
        ? { order: Buffer.from(`${name}/`), head: `40000 ${name}\0`, id: addTree(child) }
        : { order: Buffer.from(name), head: `${child.executable ? 100755 : 100644} ${name}\0`, id: child.blob.id },
    ).toSorted((a, b) => Buffer.compare(a.order, b.order));
    const tree = gitObject(
      "tree",
      Buffer.concat(lines.flatMap(({ head, id }) => [Buffer.from(head), Buffer.from(id, "hex")])),
    );
    objects.set(tree.id, tree);
    return tree.id;
  }
  const text = `tree ${addTree(nested(files))}\nauthor ${SIGNATURE}\ncommitter ${SIGNATURE}\n\n${message}\n`;
  const commit = gitObject("commit", Buffer.from(text));
  return { id: commit.id, objects: [commit, ...objects.values()] };
}

function nested(files: GitFile[]): Folder {
  const root: Folder = new Map();
  for (const file of files) {
    const names = file.path.split("/");
    const own = names.pop() ?? "";
    let folder = root;
    for (const name of names) {
      const known = folder.get(name);
      const child: Folder = known instanceof Map ? known : new Map();
      folder.set(name, child);
      folder = child;
    }
    folder.set(own, file);
  }
  return root;
}
