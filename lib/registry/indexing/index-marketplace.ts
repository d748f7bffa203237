import type { IndexRequest } from "../../../db/job-schema.ts";
import { readMarketplace } from "../../format/marketplace/read-marketplace.ts";
import type { Source } from "../../format/source.ts";
import { openSource } from "../../sources/open-source.ts";
import { createContentWriter, DISCARDING_WRITER } from "../content/store-content.ts";
import { followRename, renamedSource } from "../github/follow-rename.ts";
import { frozen, hasChangedHands } from "../github/repository-watch.ts";
import { chooseName } from "../marketplaces/choose-name.ts";
import { findTarget, marketplaceNotFound, rowsFrom, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { admitSubmission } from "../marketplaces/submission.ts";
import { isProvable } from "../ownership/find-proof.ts";
import { recheckProof } from "../ownership/recheck-proof.ts";
import { findProof } from "../ownership/verify-marketplace.ts";
import type { Registry } from "../registry.ts";
import { isUnchanged, recordNoChange } from "./no-change.ts";
import { dryReport, needsAdmission, publishRun, submitterOf } from "./publish-run.ts";
import { openReach, type Reach } from "./reach.ts";
import { loadRemoteEntries } from "./remote-entries.ts";
import type { Run } from "./run.ts";
import { stageEntries } from "./stage-entries.ts";

/** One run: fetch, read and store unseen, then publish in one transaction. A failure changes nothing that is visible. */
export async function indexMarketplace(
  registry: Registry,
  request: IndexRequest,
  run: Run,
  isRenamed = false,
): Promise<void> {
  const { db } = registry;
  const known = await findTarget(db.read, request);
  const source = sourceOf(request, known);
  // Removing a marketplace and adding it again must not forget whose repository it was.
  const earlier = known ?? (await rowsFrom(db.read, source))[0];
  const restricted = (request.kind === "add" ? request.restricted : known?.restricted) ?? false;
  const reach = await openReach(registry, { id: earlier?.id, restricted }, run);
  try {
    if (request.kind === "add" || !known) {
      const binding = await reach.watch.look(source);
      // A former name still leads to the repository, and must not get it a second listing.
      const renamed = binding && !earlier && !isRenamed && renamedSource(source, binding);
      if (renamed && request.kind === "add")
        return await indexMarketplace(registry, { ...request, source: renamed }, run, true);
      await readAndPublish(registry, request, { known, source, reach }, run);
    } else {
      const checked = await checkRepository(registry, known, reach, request.kind === "poll");
      await readAndPublish(registry, request, { known: checked, source: checked.source, reach }, run);
    }
  } finally {
    if (known && request.kind !== "add" && reach.watch.hasNews())
      await db.write((transaction) => reach.watch.save(transaction, known));
  }
}

/** Whose the repository is, where it is, and whether its publisher still controls it. */
async function checkRepository(
  registry: Registry,
  known: MarketplaceRow,
  reach: Reach,
  isPoll: boolean,
): Promise<MarketplaceRow> {
  const { watch } = reach;
  await (isPoll ? watch.refresh([known.source]) : watch.look(known.source));
  const binding = watch.bindingOf(known.source);
  if (binding && hasChangedHands(binding)) throw frozen(binding);
  const row = binding ? await followRename(registry, known, binding) : known;
  if (binding && row !== known) watch.rename(binding);
  await recheckProof(registry, row, reach, isPoll);
  return row;
}

async function readAndPublish(
  registry: Registry,
  request: IndexRequest,
  { known, source, reach }: { known: MarketplaceRow | undefined; source: Source; reach: Reach },
  run: Run,
): Promise<void> {
  const { db } = registry;
  const { fetcher, ownPolicy, watch } = reach;
  const snapshot = await openSource(source, fetcher, registry.builtinFolder, ownPolicy);
  // Adding a source again takes nothing on trust, such as that a pinned repository is still private.
  const previous = known && request.kind !== "add" ? await loadRemoteEntries(db.read, known.id) : [];
  const isPoll = request.kind === "poll";
  if (known && request.kind !== "add" && (await isUnchanged(known, { snapshot, reach, previous, isPoll }))) {
    await watch.refresh(previous.map((entry) => entry.source));
    return recordNoChange(registry, known, isPoll, run);
  }

  const { commit } = snapshot;
  const { credentialed, openTree } = await snapshot.fetch();
  const tree = await openTree();
  try {
    const file = await readMarketplace(tree, snapshot.start);
    const name = known?.name ?? (await chooseName(db.read, request, source, file.name));
    const submitter = submitterOf(request, run);
    const isDry = request.kind === "add" && request.dryRun;
    // Only now that it is known to be a marketplace does it get one of the calls that are kept back.
    if (request.kind === "add" && !isDry) await watch.look(source, true);
    const found = submitter && isProvable(source) ? await findProof(registry, reach, submitter, source) : null;
    const proof = found instanceof Error ? null : found;
    const fetched = { name, isProved: proof !== null, repositoryId: watch.bindingOf(source)?.seen.id };
    if (needsAdmission(request)) await admitSubmission(registry, db.read, submitter, source, fetched);
    const payer = request.kind === "add" ? submitter : (known?.payerId ?? null);
    const staged = await stageEntries(tree, file.entries, {
      writer: isDry ? DISCARDING_WRITER : createContentWriter(db, { payer, limit: registry.quotas.bytes }),
      run,
      fetcher,
      policy: reach.entryPolicy(source, credentialed),
      marketplace: { source, commit, credentialed },
      previous,
    });
    const read = { request, known, name, source, commit, credentialed, file, staged };
    if (isDry) {
      await db.write((transaction) => run.finish(transaction, dryReport(read)));
      return;
    }

    run.onProgress({ step: "publishing", done: 0, total: 0 });
    await publishRun(registry, { ...read, watch, proof, fetched }, run);
  } finally {
    tree.close();
  }
}

function sourceOf(request: IndexRequest, known: MarketplaceRow | undefined): Source {
  if (request.kind !== "add") {
    if (!known) throw marketplaceNotFound(request.name);
    return known.source;
  }
  const { source, restricted } = request;
  return source.kind === "git" && known?.source.kind === "git" && !restricted
    ? { ...source, login: source.login ?? known.source.login }
    : source;
}
