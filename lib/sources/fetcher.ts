import { setMaxListeners } from "node:events";
import { upstreamKey, type GitSource, type NpmSource, type RemoteSource } from "../format/source.ts";
import { openGitUpstream, type GitUpstream } from "./git/git-upstream.ts";
import { readGitSettings, type GitSettings } from "./git/settings.ts";
import type { NpmUpstream } from "./npm/npm-upstream.ts";
import type { SourcePolicy } from "./policy/source-policy.ts";
import { createRetry } from "./retry.ts";
import type { FetchContext, Upstream } from "./upstream.ts";

/**
 * The upstreams of one run, each opened once. The policy is null for a source that the operator or a user typed.
 */
export interface Fetcher {
  signal: AbortSignal;
  git(source: GitSource, policy: SourcePolicy | null): GitUpstream;
  npm(source: NpmSource, policy: SourcePolicy | null): Promise<NpmUpstream>;
  upstream(source: RemoteSource, policy: SourcePolicy | null): Promise<Upstream>;
}

export function createFetcher(options: Omit<FetchContext, "retry">): Fetcher {
  // Every git process of the run listens to it.
  setMaxListeners(0, options.signal);
  const context = { ...options, retry: createRetry(options.signal) };
  const repositories = new Map<string, GitUpstream>();
  const packages = new Map<string, Promise<NpmUpstream>>();
  let gitSettings: Promise<GitSettings> | undefined;
  const settings = (): Promise<GitSettings> => (gitSettings ??= readGitSettings(options.signal));

  const git: Fetcher["git"] = (source, policy) =>
    opened(repositories, source, policy, () =>
      // Many entries are fetched at once, so only a lone source's progress means anything.
      openGitUpstream(source, policy, settings, policy ? { ...context, onProgress: undefined } : context),
    );
  // Loaded on demand, since its HTTP client is large and few marketplaces need it.
  const npm: Fetcher["npm"] = (source, policy) =>
    opened(packages, source, policy, async () =>
      (await import("./npm/npm-upstream.ts")).openNpmUpstream(source, policy, context),
    );
  return {
    signal: options.signal,
    git,
    npm,
    upstream: (source, policy) => (source.kind === "git" ? Promise.resolve(git(source, policy)) : npm(source, policy)),
  };
}

function opened<T>(known: Map<string, T>, source: RemoteSource, policy: SourcePolicy | null, open: () => T): T {
  // An entry that points back to its own marketplace is still an entry.
  const key = `${policy ? "listed" : "typed"} ${upstreamKey(source)}`;
  const upstream = known.get(key) ?? open();
  known.set(key, upstream);
  return upstream;
}
