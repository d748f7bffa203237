import type { Source } from "../../format/source.ts";
import { createFetcher, type Fetcher } from "../../sources/fetcher.ts";
import { policyFor, strangersPolicy, type SourcePolicy } from "../../sources/policy/source-policy.ts";
import { watchRepositories, type RepositoryWatch } from "../github/repository-watch.ts";
import type { Registry } from "../registry.ts";
import type { Run } from "./run.ts";

/** How one job fetches for one marketplace. */
export interface Reach {
  fetcher: Fetcher;
  watch: RepositoryWatch;
  /** Null when the operator gave the marketplace's own source. */
  ownPolicy: SourcePolicy | null;
  entryPolicy: (source: Source, isPrivate: boolean) => SourcePolicy;
}

/** `id` is absent for a marketplace that was never listed. */
export async function openReach(
  registry: Registry,
  marketplace: { id: number | undefined; restricted: boolean },
  run: Run,
  trustedSince = Infinity,
): Promise<Reach> {
  const watch = await watchRepositories(registry, marketplace, trustedSince);
  const ownPolicy = marketplace.restricted ? strangersPolicy(registry.sourcePolicy, registry.publishHosts) : null;
  return {
    watch,
    ownPolicy,
    entryPolicy: (source, isPrivate) => ownPolicy ?? policyFor(registry.sourcePolicy, source, isPrivate),
    fetcher: createFetcher({
      // No quota covers the shared cache, so what a stranger makes us fetch goes when the job ends.
      cacheFolder: marketplace.restricted ? run.scratchFolder : registry.cacheFolder,
      signal: run.signal,
      onProgress: (done, total) => run.onProgress({ step: "fetching", done, total }),
      beforeFetch: watch.beforeFetch,
    }),
  };
}
