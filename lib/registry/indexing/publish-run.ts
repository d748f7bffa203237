import type { IndexRequest } from "../../../db/job-schema.ts";
import { marketplaces, type Proof } from "../../../db/schema.ts";
import { nameKey } from "../../format/identity.ts";
import type { MarketplaceFile } from "../../format/marketplace/read-marketplace.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import type { IndexReport } from "../../format/reports.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { plural } from "../../format/text.ts";
import { versionCandidates } from "../../format/version.ts";
import type { RepositoryWatch } from "../github/repository-watch.ts";
import { insertJob } from "../jobs/enqueue-job.ts";
import { setBar } from "../marketplaces/bars.ts";
import { claimName } from "../marketplaces/choose-name.ts";
import { requireSameRow, succeededNow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { admitSubmission, type Sighted } from "../marketplaces/submission.ts";
import { audit } from "../oversight/audit-log.ts";
import { grantedTrustOf, recordProof, withoutSubmitter } from "../ownership/record-proof.ts";
import type { Registry } from "../registry.ts";
import { publishEntries } from "./publish-entries.ts";
import { saveRemoteEntries } from "./remote-entries.ts";
import type { Run } from "./run.ts";
import type { stageEntries } from "./stage-entries.ts";

/** A marketplace as one run has read it. */
interface Read {
  request: IndexRequest;
  known: MarketplaceRow | undefined;
  name: string;
  source: Source;
  commit: string | null;
  credentialed: boolean;
  file: MarketplaceFile;
  staged: Awaited<ReturnType<typeof stageEntries>>;
}

/** The publisher who is adding it, if one is. */
export function submitterOf(request: IndexRequest, { actor }: Run): string | null {
  return request.kind === "add" && request.restricted ? actor.userId : null;
}

/** Whether it is a publisher's or a discovery's, and not the operator's own. */
export function needsAdmission(request: IndexRequest): boolean {
  return request.kind === "add" && (request.restricted === true || request.otherName !== undefined);
}

export function publishRun(
  registry: Registry,
  read: Read & { watch: RepositoryWatch; proof: Proof | null; fetched: Sighted },
  run: Run,
): Promise<void> {
  const { request, known, name, source, commit, credentialed, file, staged, watch, proof, fetched } = read;
  const submitter = submitterOf(request, run);
  return registry.db.write(async (transaction) => {
    // Checked again, because the name may have been taken or removed while the files were read.
    if (needsAdmission(request)) await admitSubmission(registry, transaction, submitter, source, fetched);
    if (request.kind === "add") await setBar(transaction, source, fetched.repositoryId, null);
    const row = await (request.kind === "add" || !known
      ? claimName(transaction, name, source)
      : requireSameRow(transaction, known));
    const operatorTrust = (request.kind === "add" ? request.trust : null) ?? row?.operatorTrust ?? null;
    const values = {
      ...succeededNow(),
      ...(request.kind === "add" && { restricted: request.restricted ?? false, payerId: submitter }),
      ...(request.kind === "add" && (submitter ? { publisherId: submitter } : row && withoutSubmitter(row))),
      jobId: run.jobId,
      name: row?.name ?? name,
      key: nameKey(name),
      origin: sourceOrigin(source),
      source,
      removed: false,
      private: credentialed,
      operatorTrust,
      grantedTrust: grantedTrustOf({ operatorTrust, proof: row?.proof ?? null }),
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

    const news = outcome.plugins.filter(({ change }) => change === "added" || change === "updated").length;
    const changes = `${plural(news, "plugin")} added or updated, ${outcome.delisted.length} delisted`;
    if (request.kind === "add")
      await audit(
        transaction,
        run.actor,
        "marketplace.add",
        saved.name,
        `${formatSource(source)}, as ${saved.grantedTrust}`,
      );
    else if (news + outcome.delisted.length + outcome.renamed.length > 0)
      await audit(transaction, run.actor, "marketplace.sync", saved.name, changes);
    await watch.save(transaction, saved, saved.id !== known?.id);
    if (proof) await recordProof(transaction, saved, run.actor, proof);

    if (news > 0 || request.kind !== "poll" || row?.readerRevision !== READER_REVISION)
      await insertJob(transaction, { kind: "history", name: saved.name }, source);
    const { diagnostics } = file;
    await run.finish(transaction, { marketplace: saved.name, commit, private: credentialed, ...outcome, diagnostics });
  });
}

/** What a first listing would report. */
export function dryReport({ name: marketplace, commit, credentialed, file, staged }: Read): IndexReport {
  const plugins = staged.entries.map(({ name, status, diagnostics, plugin }) => ({
    name,
    status,
    version: (plugin && versionCandidates(plugin.declaredVersion, plugin.release)[0]) ?? null,
    change: null,
    diagnostics,
  }));
  const { diagnostics } = file;
  return { marketplace, commit, private: credentialed, plugins, delisted: [], renamed: [], diagnostics, dryRun: true };
}
