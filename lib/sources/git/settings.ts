import { devNull } from "node:os";
import { runGit } from "./run-git.ts";

/** What this machine's git configuration says about reaching a URL. */
export interface GitSettings {
  /** The URL after `insteadOf`, and the part of it that the configuration wrote. */
  rewrite(url: string): { url: string; base: string };
  /** The `http.*` settings that apply, one to a line. */
  http(url: string): Promise<string>;
}

/** Keeps git from taking the settings of a repository that happens to enclose the folder it runs in. */
export const NO_REPOSITORY = `--git-dir=${devNull}`;

export async function readGitSettings(signal: AbortSignal): Promise<GitSettings> {
  const config = (...args: string[]): Promise<string> => runGit("/", [NO_REPOSITORY, "config", ...args], { signal });
  const listing = await config("--list", "--null");
  const rules = Array.from(listing.matchAll(/(?:^|\0)url\.([^\0\n]*)\.insteadof\n([^\0]*)/g))
    .map(([, base = "", prefix = ""]) => ({ base, prefix }))
    .toSorted((a, b) => b.prefix.length - a.prefix.length);
  return {
    rewrite(url) {
      const { base = "", prefix = "" } = rules.find((rule) => url.startsWith(rule.prefix)) ?? {};
      return { url: base + url.slice(prefix.length), base };
    },
    // git exits 1 when no setting matches.
    http: async (url) =>
      /(^|\0)http\./.test(listing) ? await config("--get-urlmatch", "http", url).catch(() => "") : "",
  };
}
