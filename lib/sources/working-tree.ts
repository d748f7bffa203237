import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { PlugportError } from "../format/errors.ts";
import { quote } from "../format/text.ts";
import { splitPath } from "../format/tree/paths.ts";
import type { Tree, TreeEntry } from "../format/tree/tree.ts";
import { openFolderTree } from "./folder-tree.ts";
import { offlineEnvironment } from "./git/environment.ts";
import { GitError, runGit } from "./git/run-git.ts";
import { repositoryRoot } from "./repository-root.ts";
import type { OpenTree } from "./upstream.ts";

/** A folder as it is now: what the next commit could hold, or outside git what a registry would read. */
export interface WorkingTree {
  tree: Tree;
  /** The tree's root on disk, and the folder's path in it. */
  root: string;
  start: string;
  /** The same repository at a commit. `crlfOnlyHere` names the files that git keeps with LF and checked out with CRLF. */
  at: (ref: string) => Promise<{ tree: OpenTree; crlfOnlyHere: Set<string> }>;
}

/** Takes a real path. */
export async function openWorkingTree(folder: string): Promise<WorkingTree> {
  const root = repositoryRoot(folder);
  if (root === null) return outsideGit(folder);
  const options = { signal: new AbortController().signal, env: offlineEnvironment() };
  const git = (...args: string[]): Promise<string> =>
    runGit(root, args, options).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new PlugportError(
        "git-failed",
        `git cannot read ${quote(root)}: ${error.message}.`,
        "Check that `git status` works there.",
      );
    });
  const [ignoredList, staged] = await Promise.all([
    git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
    existsSync(join(root, ".gitmodules")) ? git("ls-files", "-z", "--stage") : "",
  ]);
  const ignored = new Set(ignoredList.split(/\/?\0/).filter(Boolean));
  const start = relative(root, folder);
  for (let path = start; path !== ""; path = splitPath(path)[0]) if (ignored.has(path)) return outsideGit(folder);

  const submodules = new Map(
    Array.from(staged.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]*)/g), ([, id, path]) => [path, id]),
  );
  const tree = openFolderTree(root, (path, entry): TreeEntry | null => {
    if (ignored.has(path) || splitPath(path)[1] === ".git") return null;
    return submodules.has(path) ? { ...entry, kind: "submodule", id: submodules.get(path) } : entry;
  });
  return {
    tree,
    root,
    start,
    async at(ref) {
      const commit = await git("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`).catch(() => {
        const hint =
          "Name a branch, tag or commit that this clone has. In CI, fetch it first, as with `fetch-depth: 0`.";
        throw new PlugportError("ref-missing", `There is no commit ${quote(ref)} in this repository.`, hint);
      });
      const converted = (await git("ls-files", "-z", "--eol")).matchAll(/(?:^|\0)i\/lf +w\/crlf [^\t]*\t([^\0]*)/g);
      const { openCommit } = await import("./git/objects.ts");
      return {
        tree: openCommit(root, commit.trim(), options),
        crlfOnlyHere: new Set(Array.from(converted, ([, path = ""]) => path)),
      };
    },
  };
}

function outsideGit(root: string): WorkingTree {
  const noHistory = new PlugportError(
    "not-a-repository",
    `git does not track ${quote(root)}, so it has no earlier commit.`,
    "Leave out --since.",
  );
  return { tree: openFolderTree(root), root, start: "", at: () => Promise.reject(noHistory) };
}
