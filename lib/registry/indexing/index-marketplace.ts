import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, marketplaces, type IndexRequest } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { readMarketplace } from "../../format/marketplace/read-marketplace.ts";
import { READER_REVISION } from "../../format/plugin/read-plugin.ts";
import type { IndexReport, Progress } from "../../format/reports.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { openSource, type Snapshot } from "../../sources/open-source.ts";
import { marketplaceNotFound } from "../marketplaces/get-marketplaces.ts";
import { claimName, requireListedRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import { publishEntries } from "./publish-entries.ts";
import { stageEntries } from "./stage-entries.ts";

export interface Run {
  jobId: number;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  /** Called inside the transaction that makes the run visible; throwing undoes it. */
  finish(transaction: Connection, report: IndexReport): Promise<void>;
}

/** One run: fetch, read and store unseen, then publish in one transaction. A failure changes nothing that is visible. */
export async function indexMarketplace(registry: Registry, request: IndexRequest, run: Run): Promise<void> {
  const { db } = registry;
  const known = await findTarget(db.read, request);
  const source = sourceOf(request, known);
  const snapshot = await openSource(source, {
    ...registry,
    signal: run.signal,
    onProgress: (done, total) => run.onProgress({ step: "fetching", done, total }),
  });
  if (request.kind === "sync" && known && isUnchanged(known, snapshot)) return repeatReport(registry, known.name, run);

  const tree = await snapshot.openTree();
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
    const staged = await stageEntries(db, tree, file.entries, run);

    run.onProgress({ step: "publishing", done: 0, total: 0 });
    await db.write(async (transaction) => {
      // Checked again, because the name may have been taken or removed while the files were read.
      const row = await (request.kind === "sync"
        ? requireListedRow(transaction, name)
        : claimName(transaction, name, source));
      const { commit, credentialed } = snapshot;
      const values = {
        ...succeeded(run),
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
      const outcome = await publishEntries(transaction, saved, staged, file.brokenFiles);
      await run.finish(transaction, {
        marketplace: saved.name,
        commit,
        private: credentialed,
        ...outcome,
        diagnostics: file.diagnostics,
      });
    });
  } finally {
    tree.close?.();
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
  return rows.find((row) => request.kind === "sync" || formatSource(row.source) === formatSource(request.source));
}

function sourceOf(request: IndexRequest, known: MarketplaceRow | undefined): Source {
  if (request.kind === "sync") {
    if (!known) throw marketplaceNotFound(request.name);
    return known.source;
  }
  const { source } = request;
  return source.kind === "git" && known?.source.kind === "git"
    ? { ...source, login: source.login ?? known.source.login }
    : source;
}

function isUnchanged(row: MarketplaceRow, { commit, credentialed }: Snapshot): boolean {
  return (
    commit !== null && commit === row.commit && credentialed === row.private && row.readerRevision === READER_REVISION
  );
}

async function repeatReport({ db }: Registry, name: string, run: Run): Promise<void> {
  await db.write(async (transaction) => {
    const row = await requireListedRow(transaction, name);
    const [last] = await transaction.select({ report: jobs.report }).from(jobs).where(eq(jobs.id, row.jobId));
    if (!last?.report) throw new Error(`The last report of ${name} is missing`);
    for (const entry of last.report.plugins) if (entry.status === "ok") entry.change = "unchanged";
    await transaction.update(marketplaces).set(succeeded(run)).where(eq(marketplaces.id, row.id));
    await run.finish(transaction, { ...last.report, delisted: [] });
  });
}

function succeeded({ jobId }: Run): Pick<MarketplaceRow, "jobId" | "lastAttemptAt" | "lastSuccessAt" | "error"> {
  const now = new Date().toISOString();
  return { jobId, lastAttemptAt: now, lastSuccessAt: now, error: null };
}
