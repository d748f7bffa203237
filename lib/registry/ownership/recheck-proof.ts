import { eq } from "drizzle-orm";
import { marketplaces } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import type { Reach } from "../indexing/reach.ts";
import { requireSameRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import { isProvable, proofByCode, proofByPush } from "./find-proof.ts";
import { lapseProof } from "./record-proof.ts";

const HOUR_MS = 60 * 60 * 1000;
/** An outage takes nobody's trust away, and cannot keep it for ever. */
const GRACE_MS = 7 * 24 * HOUR_MS;

/** A code is looked for in each new commit. A poll asks about push permission once an hour. */
export async function recheckProof(
  registry: Registry,
  known: MarketplaceRow,
  { fetcher, watch, ownPolicy }: Reach,
  isPoll: boolean,
): Promise<void> {
  const { proof, publisherId, source } = known;
  if (!proof || !publisherId || !isProvable(source)) return;
  const age = Date.now() - Date.parse(proof.checkedAt);
  if (proof.by === "github" && isPoll && age < HOUR_MS) return;
  const found = await attempt(() =>
    proof.by === "code"
      ? proofByCode(fetcher.git(source, ownPolicy), proof.code, proof.commit)
      : proofByPush(registry, publisherId, source, watch.bindingOf(source)),
  );
  const isUnknown = found === null || isPlugportError(found);
  if (isUnknown && age < GRACE_MS) return;
  const outcome = isUnknown ? { why: "it could not be checked for a week" } : found;
  if (proof.by === "code" && "commit" in outcome && outcome.commit === proof.commit && age < HOUR_MS) return;
  await registry.db.write(async (transaction) => {
    const row = await requireSameRow(transaction, known);
    if (row.publisherId !== publisherId) return;
    if ("why" in outcome) await lapseProof(transaction, row, outcome.why);
    else await transaction.update(marketplaces).set({ proof: outcome }).where(eq(marketplaces.id, row.id));
  });
}
