import { realpath, stat } from "node:fs/promises";
import { relative } from "node:path";
import { errorCode, PlugportError } from "../format/errors.ts";
import { marketplaceRootOf } from "../format/marketplace/locations.ts";
import type { Source } from "../format/source.ts";
import { quote } from "../format/text.ts";
import { joinPath } from "../format/tree/paths.ts";
import type { Fetcher } from "./fetcher.ts";
import { openFolderTree } from "./folder-tree.ts";
import { localRepository, type Repository } from "./git/history.ts";
import { openCommit } from "./git/objects.ts";
import { GitError, runGit } from "./git/run-git.ts";
import type { SourcePolicy } from "./policy/source-policy.ts";
import { arrival, type Fetched, type OpenTree } from "./upstream.ts";

/** A source at one moment. Nothing but a look-up of its ref has gone over the network yet. */
export interface Snapshot {
  /** Null outside git. */
  commit: string | null;
  /** Null until something is fetched, for a source that is already exact. */
  credentialed: boolean | null;
  /** The folder or file in the tree that the source names. */
  start: string;
  fetch(): Promise<Fetched>;
  /** Null outside git. */
  history: ((commit: string) => Promise<Repository>) | null;
}

/** The policy is null for a source that the operator or a user typed. */
export async function openSource(
  source: Source,
  fetcher: Fetcher,
  builtinFolder: string,
  policy: SourcePolicy | null = null,
): Promise<Snapshot> {
  if (source.kind === "builtin") return plainFolder(builtinFolder, "");
  if (source.kind === "folder") return openFolder(source.path, fetcher.signal);
  const upstream = await fetcher.upstream(source, policy);
  const { id, credentialed } = await upstream.resolve(source.ref);
  return {
    commit: source.kind === "git" ? id : null,
    credentialed,
    start: source.folder,
    // All of it, since a marketplace's entries may lie anywhere in its repository.
    fetch: async () => arrival(await upstream.fetch([{ id, folder: "" }]), id),
    history: source.kind === "git" ? (commit) => fetcher.git(source, policy).history(commit) : null,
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
    const history = (): Promise<Repository> => localRepository(folder, signal);
    return { ...onDisk(() => openCommit(folder, commit, { signal })), commit, start, history };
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
  return { ...onDisk(() => ({ ...openFolderTree(folder), close() {} })), commit: null, start, history: null };
}

function onDisk(open: () => OpenTree): Pick<Snapshot, "credentialed" | "fetch"> {
  const fetched = { credentialed: false, openTree: () => Promise.resolve(open()) };
  return { credentialed: false, fetch: () => Promise.resolve(fetched) };
}
