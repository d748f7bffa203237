import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, marketplaces, type IndexRequest } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { readMarketplace } from "../../format/marketplace/read-marketplace.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { createFetcher, type Fetcher } from "../../sources/fetcher.ts";
import { openSource, type Snapshot } from "../../sources/open-source.ts";
import { policyFor } from "../../sources/policy/source-policy.ts";
import { hasWalkToRetry, insertJob } from "../jobs/enqueue-job.ts";
import { marketplaceNotFound } from "../marketplaces/get-marketplaces.ts";
import { claimName, requireSameRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import { publishEntries } from "./publish-entries.ts";
import { havePinsMoved, loadRemoteEntries, saveRemoteEntries } from "./remote-entries.ts";
import type { Run } from "./run.ts";
import { stageEntries } from "./stage-entries.ts";

/** One run: fetch, read and store unseen, then publish in one transaction. A failure changes nothing that is visible. */
export async function indexMarketplace(registry: Registry, request: IndexRequest, run: Run): Promise<void> {
  const { db } = registry;
  const known = await findTarget(db.read, request);
  const source = sourceOf(request, known);
  const fetcher = createFetcher({
    cacheFolder: registry.cacheFolder,
    signal: run.signal,
    onProgress: (done, total) => run.onProgress({ step: "fetching", done, total }),
  });
  const snapshot = await openSource(source, fetcher, registry.builtinFolder);
  if (request.kind !== "add" && known && (await isUnchanged(registry, known, { snapshot, fetcher, request })))
    return recordNoChange(registry, known, request.kind === "poll", run);

  const { commit } = snapshot;
  const { credentialed, openTree } = await snapshot.fetch();
  const tree = await openTree();
  try {
    const file = await readMarketplace(tree, snapshot.start);
    const name = known?.name ?? request.name ?? file.name;
    if (name === null)
      throw new PlugportError(
        "invalid-name",
        "The marketplace has no name.",
        'Add "name" to its file, or give one with --name NAME.',
      );
    await claimName(db.read, name, source);
    const staged = await stageEntries(tree, file.entries, {
      db,
      run,
      fetcher,
      policy: policyFor(registry.sourcePolicy, source, credentialed),
      marketplace: { source, commit, credentialed },
      // Adding a source again takes nothing on trust, such as that a pinned repository is still private.
      previous: known && request.kind !== "add" ? await loadRemoteEntries(db.read, known.id) : [],
    });

    run.onProgress({ step: "publishing", done: 0, total: 0 });
    await db.write(async (transaction) => {
      // Checked again, because the name may have been taken or removed while the files were read.
      const row = await (request.kind === "add" || !known
        ? claimName(transaction, name, source)
        : requireSameRow(transaction, known));
      const values = {
        ...succeeded(),
        jobId: run.jobId,
        name: row?.name ?? name,
        key: nameKey(name),
        origin: sourceOrigin(source),
        source,
        removed: false,
        private: credentialed,
        grantedTrust: (request.kind === "add" ? request.trust : null) ?? row?.grantedTrust ?? "community",
        claimedTrust: file.claimedTrust,
        commit,
        readerRevision: READER_REVISION,
        owner: file.owner,
        description: file.description,
      };
      const [saved] = await transaction
        .insert(marketplaces)
        .values(values)
        .onConflictDoUpdate({ target: marketplaces.key, set: values })
        .returning();
      if (!saved) throw new Error("The marketplace was not stored");
      const outcome = await publishEntries(transaction, saved, staged.entries, file);
      await saveRemoteEntries(transaction, saved.id, staged.remote);
      const hasNews = outcome.plugins.some(({ change }) => change === "added" || change === "updated");
      if (hasNews || request.kind !== "poll" || row?.readerRevision !== READER_REVISION)
        await insertJob(transaction, { kind: "history", name: saved.name }, source);
      const { diagnostics } = file;
      await run.finish(transaction, {
        marketplace: saved.name,
        commit,
        private: credentialed,
        ...outcome,
        diagnostics,
      });
    });
  } finally {
    tree.close();
  }
}

/** The listed marketplace that a request is about. Adding a source again finds it, under whatever name it was given. */
export async function findTarget(connection: Connection, request: IndexRequest): Promise<MarketplaceRow | undefined> {
  const rows = await connection
    .select()
    .from(marketplaces)
    .where(
      and(
        eq(marketplaces.removed, false),
        request.name === null ? undefined : eq(marketplaces.key, nameKey(request.name)),
        request.kind === "add" ? eq(marketplaces.origin, sourceOrigin(request.source)) : undefined,
      ),
    );
  return rows.find((row) => request.kind !== "add" || formatSource(row.source) === formatSource(request.source));
}

function sourceOf(request: IndexRequest, known: MarketplaceRow | undefined): Source {
  if (request.kind !== "add") {
    if (!known) throw marketplaceNotFound(request.name);
    return known.source;
  }
  const { source } = request;
  return source.kind === "git" && known?.source.kind === "git"
    ? { ...source, login: source.login ?? known.source.login }
    : source;
}

async function isUnchanged(
  { db, sourcePolicy }: Registry,
  row: MarketplaceRow,
  { snapshot, fetcher, request }: { snapshot: Snapshot; fetcher: Fetcher; request: IndexRequest },
): Promise<boolean> {
  const { commit, credentialed } = snapshot;
  if (commit === null || commit !== row.commit || row.readerRevision !== READER_REVISION) return false;
  if ((credentialed ?? row.private) !== row.private) return false;
  const policy = policyFor(sourcePolicy, row.source, row.private);
  return !(await havePinsMoved(await loadRemoteEntries(db.read, row.id), fetcher, policy, request.kind === "poll"));
}

/** Someone who asked gets the last report again. A poll leaves only its time. */
async function recordNoChange({ db }: Registry, known: MarketplaceRow, isPoll: boolean, run: Run): Promise<void> {
  await db.write(async (transaction) => {
    const row = await requireSameRow(transaction, known);
    const isRow = eq(marketplaces.id, row.id);
    if (isPoll) {
      await transaction.update(marketplaces).set(succeeded()).where(isRow);
      if (await hasWalkToRetry(transaction, row.source))
        await insertJob(transaction, { kind: "history", name: row.name }, row.source);
      return run.finish(transaction, null);
    }
    const [last] = await transaction.select({ report: jobs.report }).from(jobs).where(eq(jobs.id, row.jobId));
    if (!last?.report) throw new Error(`The last report of ${row.name} is missing`);
    for (const entry of last.report.plugins) if (entry.status === "ok") entry.change = "unchanged";
    await transaction
      .update(marketplaces)
      .set({ ...succeeded(), jobId: run.jobId })
      .where(isRow);
    // It does nothing, unless the last walk failed.
    await insertJob(transaction, { kind: "history", name: row.name }, row.source);
    await run.finish(transaction, { ...last.report, delisted: [], renamed: [] });
  });
}

function succeeded(): Pick<MarketplaceRow, "lastAttemptAt" | "lastSuccessAt" | "error"> {
  const now = new Date().toISOString();
  return { lastAttemptAt: now, lastSuccessAt: now, error: null };
}
