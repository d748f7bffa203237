import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../format/digest.ts";
import { errorCode } from "../../format/errors.ts";
import { LIMITS } from "../../format/limits.ts";
import { RemoteError } from "../retry.ts";
import { callRemote, REMOTE } from "./call-remote.ts";
import { openObjects, type GitObjects } from "./objects.ts";
import { runGit } from "./run-git.ts";

/** `whole` holds commits with all their files, `partial` only the files asked for, and `history` their ancestors too. */
export type Extent = "whole" | "partial" | "history";

/** A bare repository that holds what was fetched from one upstream by one route. */
export interface GitCache {
  path: string;
  holds(commit: string): boolean;
  /** Fetches those that it lacks, and returns those that are then here. */
  bring(commits: string[]): Promise<Set<string>>;
  /** Repeats the work, fetching the files that it found absent, until it finds none. It must have no other effect. */
  explore<T>(commits: string[], work: (objects: GitObjects) => Promise<T>): Promise<T>;
}

const DAMAGED =
  /\.lock'|not a git repository|corrupt|bad object|missing (blob|tree)|did not send all necessary|unresolved delta|packfile/i;
const ALL_HISTORY = "--depth=2147483647";
const MOST_PACKS = 50;
const FILTER = "blob:none";

/** Runs in one process share upstreams, and git cannot fetch into one repository twice at once. */
const queues = new Map<string, Promise<unknown>>();

export function openCache(remote: Parameters<typeof callRemote>[0], key: string, extent: Extent): GitCache {
  const { cacheFolder, signal } = remote.context;
  const path = join(cacheFolder, sha256(JSON.stringify([key, remote.route.audience, extent])));
  const depth = `--depth=${extent === "history" ? LIMITS.historyCommits : 1}`;
  // Given for each call and never stored, so that no later read can make git fetch on its own.
  const settings: [string, string][] =
    extent === "whole"
      ? []
      : [
          [`remote.${REMOTE}.promisor`, "true"],
          [`remote.${REMOTE}.partialclonefilter`, FILTER],
        ];
  const holds = (commit: string): boolean => existsSync(join(path, refOf(commit)));

  async function fetch(flags: string[], refspecs: string[], more: [string, string][] = []): Promise<void> {
    const usual = ["--progress", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"];
    await callRemote(remote, {
      repository: path,
      args: ["fetch", ...usual, "--keep", "--stdin", ...flags, REMOTE],
      settings: [...settings, ...more],
      input: refspecs.join("\n"),
    });
  }

  async function fetchCommits(commits: string[]): Promise<void> {
    if (!existsSync(path)) {
      await mkdir(cacheFolder, { recursive: true, mode: 0o700 });
      await runGit(cacheFolder, ["init", "--quiet", "--bare", "--template=", path], { signal });
    }
    // git takes a whole id for the object, whatever refs of that name the server has.
    const refspecs = commits.map((commit) => `+${commit}:${refOf(commit)}`);
    await fetch([depth], refspecs).catch(async (error: unknown) => {
      if (!(error instanceof RemoteError)) throw error;
      // A static web server cannot cut history short, and an old git server sends only what a ref names.
      if (error.message.includes("does not support shallow")) return fetch([], refspecs);
      if (!error.message.includes("unadvertised object")) throw error;
      return fetch([ALL_HISTORY], ["+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"]);
    });
  }

  async function fetchAndCheck(commits: string[]): Promise<Set<string>> {
    const lacking = commits.filter((commit) => !holds(commit));
    if (lacking.length > 0) await fetchCommits(lacking);
    const objects = openObjects(path, { signal });
    try {
      const here = await Promise.all(commits.map((commit) => objects.hasCommit(commit).catch(() => false)));
      if (commits.some((commit, at) => !here[at] && !lacking.includes(commit)))
        throw new RemoteError("the cached repository is corrupt", "other");
      return new Set(commits.filter((_, at) => here[at]));
    } finally {
      objects.close();
    }
  }

  async function bring(commits: string[]): Promise<Set<string>> {
    // Each fetch leaves a pack, and a cache that follows a branch would otherwise keep every commit it ever saw.
    if (!commits.every(holds) && (await countPacks(path)) > MOST_PACKS)
      await rm(path, { recursive: true, force: true });
    const isNew = !existsSync(path);
    try {
      return await fetchAndCheck(commits);
    } catch (error) {
      const isDamaged = !isNew && error instanceof RemoteError && DAMAGED.test(error.message);
      if (isNew || isDamaged || errorCode(error) === "limit-exceeded") await rm(path, { recursive: true, force: true });
      if (isDamaged) return bring(commits);
      throw error;
    }
  }

  async function explore<T>(commits: string[], work: (objects: GitObjects) => Promise<T>): Promise<T> {
    const asked = new Set<string>();
    for (;;) {
      const absent = new Set<string>();
      const objects = openObjects(path, { signal, absent });
      const [outcome] = await Promise.allSettled([work(objects)]);
      objects.close();
      if (absent.size === 0) {
        if (outcome.status === "rejected") throw outcome.reason;
        return outcome.value;
      }
      if ([...absent].some((id) => asked.has(id))) throw new RemoteError("the server left files out", "other");
      for (const id of absent) asked.add(id);
      await inTurn(path, () =>
        fetch([], [...absent], [["fetch.negotiationAlgorithm", "noop"]]).catch((error: unknown) => {
          if (!(error instanceof RemoteError) || error.reason !== "absent") throw error;
          // The server leaves files out on request, but will not send them one by one.
          return fetch([depth, "--refetch", "--no-filter"], commits);
        }),
      );
    }
  }

  return { path, holds, bring: (commits) => inTurn(path, () => bring(commits)), explore };
}

async function countPacks(repository: string): Promise<number> {
  const names = await readdir(join(repository, "objects", "pack")).catch(() => []);
  return names.filter((name) => name.endsWith(".pack")).length;
}

function refOf(commit: string): string {
  return `refs/fetched/${commit}`;
}

function inTurn<T>(path: string, action: () => Promise<T>): Promise<T> {
  const result = (queues.get(path) ?? Promise.resolve()).then(action);
  const turn: Promise<unknown> = result.catch(() => {}).then(() => queues.get(path) === turn && queues.delete(path));
  queues.set(path, turn);
  return result;
}
