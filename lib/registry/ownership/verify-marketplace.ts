import { eq } from "drizzle-orm";
import type { Proof } from "../../../db/schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import type { GitSource } from "../../format/source.ts";
import { repositoryKey } from "../../sources/github/repositories.ts";
import { forbidden, requireScope } from "../access.ts";
import { rebind } from "../github/accept-repository.ts";
import { frozen, hasChangedHands } from "../github/repository-watch.ts";
import { openReach, type Reach } from "../indexing/reach.ts";
import type { Run } from "../indexing/run.ts";
import { enqueueJob, insertJob } from "../jobs/enqueue-job.ts";
import {
  requireListedRow,
  requireSameRow,
  requireVisibleRow,
  type MarketplaceRow,
} from "../marketplaces/marketplace-row.ts";
import type { Context, Registry, Viewer } from "../registry.ts";
import { gitHubLoginOf, isProvable, PROOF_FILE, proofByCode, proofByPush, proofCode, proofHint } from "./find-proof.ts";
import { recordProof } from "./record-proof.ts";

export interface ProofWays {
  file: string;
  code: string;
  /** Null where push permission cannot be asked about. */
  github: "connected" | "available" | null;
}

/** How the viewer can prove control. */
export async function getProofWays(context: Context, name: string): Promise<ProofWays> {
  const { db, github } = context.registry;
  const { userId, source } = claimant(context.viewer, await requireVisibleRow(context, db.read, name));
  const mayAsk = github.signIn && repositoryKey(github, source);
  const way = mayAsk && ((await gitHubLoginOf(db.read, userId)) ? "connected" : "available");
  return { file: PROOF_FILE, code: proofCode(userId, source), github: way || null };
}

export function verifyMarketplace(context: Context, name: string): Promise<Job> {
  requireScope(context.viewer, "publish");
  return enqueueJob(context, async (transaction) => {
    const row = await requireVisibleRow(context, transaction, name);
    return [{ kind: "verify", name: row.name }, claimant(context.viewer, row).source];
  });
}

export async function runVerification(registry: Registry, name: string, run: Run): Promise<void> {
  const known = await requireListedRow(registry.db.read, name);
  const { userId, source } = claimant(run.actor, known);
  const reach = await openReach(registry, known, run);
  const binding = await reach.watch.look(source, true);
  // Whoever registers a freed name controls that repository too. After a transfer, one of the ids is still the same.
  const moved = binding && hasChangedHands(binding) ? binding : null;
  if (moved && moved.seen.id !== moved.repositoryId && moved.seen.ownerId !== moved.ownerId) throw frozen(moved);
  const proof = await findProof(registry, reach, userId, source);
  if (isPlugportError(proof)) throw proof;
  await registry.db.write(async (transaction) => {
    await reach.watch.save(transaction, known);
    if (moved) {
      await rebind(transaction, run.actor, await requireSameRow(transaction, known), moved, true);
      await insertJob(transaction, { kind: "poll", name: known.name }, source);
    }
    const row = await requireSameRow(transaction, known);
    // A stranger chose that branch or tag, and the owner's proof must not vouch for their choice.
    if (row.restricted && !row.proof && row.publisherId !== userId && source.ref !== null) {
      await transaction
        .update(marketplaces)
        .set({ source: { ...source, ref: null } })
        .where(eq(marketplaces.id, row.id));
      await insertJob(transaction, { kind: "poll", name: row.name }, source);
    }
    await recordProof(transaction, row, run.actor, proof);
    await run.finish(transaction, null);
  });
}

/** By push permission if that will do, else by the code. */
export async function findProof(
  registry: Registry,
  { fetcher, watch, ownPolicy }: Reach,
  userId: string,
  source: GitSource,
): Promise<Proof | PlugportError> {
  const byPush = await attempt(() => proofByPush(registry, userId, source, watch.bindingOf(source)));
  if (byPush && "by" in byPush) return byPush;
  const code = proofCode(userId, source);
  const byCode = await attempt(() => proofByCode(fetcher.git(source, ownPolicy), code));
  if (isPlugportError(byCode) || "by" in byCode) return byCode;
  const whys = [byPush && (isPlugportError(byPush) ? "GitHub's API gave no answer" : byPush.why), byCode.why];
  return new PlugportError(
    "not-proved",
    `Control is not proved: ${whys.filter(Boolean).join(", and ")}.`,
    proofHint(userId, source),
  );
}

function claimant(
  { userId }: Pick<Viewer, "userId">,
  { name, source }: MarketplaceRow,
): { userId: string; source: GitSource } {
  if (userId === null)
    throw forbidden("Control is proved by an account, and this token has none.", "Run `plugport login`.");
  if (isProvable(source)) return { userId, source };
  throw new PlugportError("not-provable", `${name} is on the registry's own machine.`, "Only the operator manages it.");
}
