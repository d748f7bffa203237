import { realpath, stat } from "node:fs/promises";
import { relative } from "node:path";
import { errorCode, PlugportError } from "../format/errors.ts";
import { marketplaceRootOf } from "../format/marketplace/locations.ts";
import type { Source } from "../format/source.ts";
import { quote } from "../format/text.ts";
import { joinPath } from "../format/tree/paths.ts";
import type { Tree } from "../format/tree/tree.ts";
import { openFolderTree } from "./folder-tree.ts";
import { fetchCommit, type FetchOptions } from "./git/fetch-commit.ts";
import { openGitTree } from "./git/git-tree.ts";
import { GitError, runGit } from "./git/run-git.ts";

/** A source at one moment. */
export interface Snapshot {
  /** Null for a folder outside git. */
  commit: string | null;
  credentialed: boolean;
  /** The folder or file in the tree that the source names. */
  start: string;
  openTree(): Promise<Tree & { close?(): void }>;
}

export async function openSource(source: Source, options: FetchOptions & { builtinFolder: string }): Promise<Snapshot> {
  if (source.kind === "builtin") return plainFolder(options.builtinFolder, "");
  if (source.kind === "folder") return openFolder(source.path, options.signal);
  const { repository, commit, credentialed } = await fetchCommit(source, options);
  return {
    commit,
    credentialed,
    start: source.folder,
    openTree: () => openGitTree(repository, commit, options.signal),
  };
}

async function openFolder(given: string, signal: AbortSignal): Promise<Snapshot> {
  const path = await realpath(given).catch((error: unknown) => {
    const message = `The folder ${quote(given)} cannot be opened (${errorCode(error)}).`;
    throw new PlugportError("folder-missing", message, "Give a folder that exists on the registry's machine.");
  });
  const folder = (await stat(path)).isDirectory() ? path : marketplaceRootOf(path);
  const file = relative(folder, path);
  try {
    const [prefix = "", commit = ""] = (
      await runGit(folder, ["rev-parse", "--show-prefix", "HEAD^{commit}"], { signal })
    ).split("\n");
    const start = joinPath(prefix.replace(/\/$/, ""), file);
    return { commit, credentialed: false, start, openTree: () => openGitTree(folder, commit, signal) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // On any other answer this may be a repository, whose uncommitted files must not be published.
    if (error.message.startsWith("not a git repository (or any")) return plainFolder(folder, file);
    if (error.message.includes("ambiguous argument")) {
      throw new PlugportError(
        "no-commit",
        `${quote(given)} is in a git repository with no commit.`,
        "Commit the marketplace: only what is committed is read.",
      );
    }
    throw new PlugportError(
      "fetch-failed",
      `git cannot read ${quote(given)}: ${error.message}.`,
      "Check that the registry's user can run git log there.",
    );
  }
}

function plainFolder(folder: string, start: string): Snapshot {
  return { commit: null, credentialed: false, start, openTree: () => Promise.resolve(openFolderTree(folder)) };
}
