import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, type DiscoverRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { parseSource, sourceOrigin } from "../../format/source.ts";
import { searchSteps, takeStep } from "../../sources/github/find-marketplaces.ts";
import { requireScope } from "../access.ts";
import type { Run } from "../indexing/run.ts";
import { enqueueJob, insertJob } from "../jobs/enqueue-job.ts";
import { isInRepository } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context, Registry } from "../registry.ts";
import { gitHubOf } from "./github-of.ts";

/** Queues a job that finds marketplaces, and queues another to add each. */
export function discoverMarketplaces(context: Context, wanted: { org: string } | { search: string }): Promise<Job> {
  const { registry, viewer } = context;
  requireScope(viewer, "admin");
  if ("search" in wanted && !registry.github.token)
    throw new PlugportError(
      "github-token-needed",
      "GitHub's code search takes a token.",
      "Start the registry with PLUGPORT_GITHUB_TOKEN.",
    );
  const steps = "org" in wanted ? [{ owner: wanted.org, page: 1 }] : searchSteps(wanted.search);
  const label = "org" in wanted ? `${registry.github.url}/${wanted.org}` : `code search ${wanted.search}`.trim();
  return enqueueJob(context, async (transaction) => {
    await audit(transaction, viewer, "marketplace.discover", label);
    return [{ kind: "discover", steps, restricted: "search" in wanted }, label];
  });
}

/** Each step is stored with what it found, so a rate limit or a restart loses nothing. */
export async function runDiscovery(registry: Registry, request: DiscoverRequest, run: Run): Promise<void> {
  const steps = [...request.steps];
  const { known, unreachable } = request;
  const seen = { known: new Set(known), unreachable: unreachable ?? 0 };
  for (let step = steps[0]; step; step = steps[0]) {
    run.signal.throwIfAborted();
    const result = await takeStep(gitHubOf(registry), step);
    steps.splice(0, 1, ...result.next);
    seen.unreachable += result.unreachable;
    await registry.db.write(async (transaction) => {
      for (const repository of result.found)
        if (await queueFound(registry, transaction, repository, request, run)) seen.known.add(repository);
      await run.keep(transaction, { ...request, steps, known: [...seen.known], unreachable: seen.unreachable });
    });
    registry.onJobQueued();
  }
  await registry.db.write((transaction) => run.finish(transaction, null));
}

/** True if the registry has or had it. What somebody removed must not come back by a search. */
async function queueFound(
  { github }: Registry,
  transaction: Connection,
  repository: string,
  { restricted }: DiscoverRequest,
  { jobId, actor }: Run,
): Promise<boolean> {
  const source = parseSource(`${github.url}/${repository}.git`);
  const isQueued = and(eq(jobs.parentId, jobId), eq(jobs.origin, sourceOrigin(source)));
  if ((await transaction.select({ id: jobs.id }).from(jobs).where(isQueued)).length > 0) return false;
  const isThere = isInRepository(`${github.url}/${repository}`);
  if ((await transaction.select({ id: marketplaces.id }).from(marketplaces).where(isThere)).length > 0) return true;
  const otherName = repository.replace("/", "-");
  const request = { kind: "add", source, name: null, trust: null, restricted, otherName } as const;
  await insertJob(transaction, request, source, { actor: { ...actor, userId: null }, parentId: jobId });
  return false;
}
