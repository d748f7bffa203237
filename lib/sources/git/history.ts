import { LIMITS } from "../../format/limits.ts";
import { openObjects, type GitObjects } from "./objects.ts";
import { parseRefs, type Refs } from "./refs.ts";
import { runGit } from "./run-git.ts";

/** A repository on this machine that holds a commit's ancestors, though perhaps not their files. */
export interface Repository {
  path: string;
  credentialed: boolean;
  refs: Refs;
  /** Gives the work every file that it reads. It may be run several times, and must have no other effect. */
  explore<T>(work: (objects: GitObjects) => Promise<T>): Promise<T>;
}

export interface History {
  /** When each ancestor was committed, in seconds. */
  times: Map<string, number>;
  /** The tags that are on ancestors. */
  tags: { name: string; commit: string }[];
  /** Newest first along the main line: each commit that changed one of the files, and the commit before it. */
  changes: { commit: string; before: string; paths: string[] }[];
}

/** `since` is a commit whose own ancestors need no second look. */
export async function readHistory(
  { path, refs }: Repository,
  { tip, since, fileNames }: { tip: string; since: string | null; fileNames: string[] },
  signal: AbortSignal,
): Promise<History> {
  const git = (...args: string[]): Promise<string> => runGit(path, args, { signal });
  const most = `--max-count=${LIMITS.historyCommits}`;
  const ancestors = (await git("rev-list", "--timestamp", most, tip, "--")).matchAll(/^(\d+) (\w+)$/gm);
  const times = new Map(Array.from(ancestors, ([, time, commit = ""]) => [commit, Number(time)]));
  const log = await git(
    "-c",
    "diff.relative=false",
    "log",
    "--first-parent",
    "--no-renames",
    "--no-show-signature",
    "--name-only",
    "-z",
    most,
    "--format=%x01%H %P",
    tip,
    ...(since !== null && times.has(since) ? [`^${since}`] : []),
    "--",
    ...fileNames.map((name) => `:(top,glob)**/${name}`),
  );
  const changes = log.split("\u0001").flatMap((record) => {
    const [header = "", ...paths] = record.split(/\0\n?/);
    const [commit = "", before = ""] = header.split(" ");
    return times.has(before) ? [{ commit, before, paths }] : [];
  });
  const tags = [...refs]
    .filter(([name, commit]) => name.startsWith("refs/tags/") && times.has(commit))
    .map(([name, commit]) => ({ name: name.slice("refs/tags/".length), commit }));
  return { times, tags, changes };
}

export async function localRepository(path: string, signal: AbortSignal): Promise<Repository> {
  // git exits 1 when there is no tag.
  const listing = await runGit(path, ["show-ref", "--tags", "--dereference"], { signal }).catch(() => "");
  return {
    path,
    credentialed: false,
    refs: parseRefs(listing),
    async explore(work) {
      const objects = openObjects(path, { signal });
      try {
        return await work(objects);
      } finally {
        objects.close();
      }
    },
  };
}
