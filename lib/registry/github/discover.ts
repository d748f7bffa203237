import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, type DiscoverRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { parseSource, sourceOrigin } from "../../format/source.ts";
import { searchSteps, takeStep } from "../../sources/github/find-marketplaces.ts";
import { requireScope } from "../access.ts";
import type { Run } from "../indexing/run.ts";
import { enqueueJob, insertJob } from "../jobs/enqueue-job.ts";
import { barOn } from "../marketplaces/bars.ts";
import { isInRepository } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context, Registry } from "../registry.ts";
import { gitHubOf } from "./github-of.ts";

/** In a row, a minute apart. */
const MOST_OUTAGES = 5;

/** Queues a job that finds marketplaces, and queues another to add each. */
export function discoverMarketplaces(context: Context, wanted: { org: string } | { search: string }): Promise<Job> {
  const { registry, viewer } = context;
  requireScope(viewer, "admin");
  if (registry.github.apiUrl === null)
    throw new PlugportError(
      "github-off",
      "Discovery takes GitHub's API, which is switched off.",
      "Unset PLUGPORT_GITHUB_API_URL.",
    );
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
  const known = new Set(request.known);
  let { unreachable = 0, outages = 0 } = request;
  const keep = (transaction: Connection): Promise<unknown> =>
    run.keep(transaction, { ...request, steps, known: [...known], unreachable, outages });
  for (let step = steps[0]; step; step = steps[0]) {
    run.signal.throwIfAborted();
    const result = await attempt(() => takeStep(gitHubOf(registry), step));
    if (isPlugportError(result)) {
      if (result.code !== "github-absent") throw result;
      outages++;
      await registry.db.write(keep);
      throw outages > MOST_OUTAGES ? new PlugportError(result.code, result.message, result.hint) : result;
    }
    outages = 0;
    steps.splice(0, 1, ...result.next);
    unreachable += result.unreachable;
    await registry.db.write(async (transaction) => {
      for (const repository of result.found)
        if (await queueFound(registry, transaction, repository, request, run)) known.add(repository);
      await keep(transaction);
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
  if (await barOn(transaction, source)) return true;
  const otherName = repository.replace("/", "-");
  const request = { kind: "add", source, name: null, trust: null, restricted, otherName } as const;
  await insertJob(transaction, request, source, { actor: { ...actor, userId: null }, parentId: jobId });
  return false;
}
