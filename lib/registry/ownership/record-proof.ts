import { eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { marketplaces, type Proof } from "../../../db/schema.ts";
import type { Trust } from "../../format/model.ts";
import { ITSELF } from "../access.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Actor } from "../registry.ts";

export const UNCLAIMED = {
  publisherId: null,
  proof: null,
  operatorTrust: null,
  grantedTrust: "community",
  webhookSalt: null,
} as const;

export function grantedTrustOf({ operatorTrust, proof }: Pick<MarketplaceRow, "operatorTrust" | "proof">): Trust {
  return operatorTrust ?? (proof ? "verified" : "community");
}

/** What the operator stands behind must not stay in the hands of someone who has proved nothing. */
export function withoutSubmitter({ proof }: MarketplaceRow): Partial<MarketplaceRow> {
  return proof ? {} : { publisherId: null, webhookSalt: null };
}

/** Whoever proves control manages the listing from then on. */
export async function recordProof(
  transaction: Connection,
  row: MarketplaceRow,
  actor: Actor,
  proof: Proof,
): Promise<void> {
  const isTakeover = row.publisherId !== actor.userId;
  await transaction
    .update(marketplaces)
    .set({
      proof,
      publisherId: actor.userId,
      payerId: row.payerId && actor.userId,
      grantedTrust: grantedTrustOf({ ...row, proof }),
      webhookSalt: isTakeover ? null : row.webhookSalt,
    })
    .where(eq(marketplaces.id, row.id));
  await audit(
    transaction,
    actor,
    "marketplace.verify",
    row.name,
    `by ${proof.by}${isTakeover ? ", taking it over" : ""}`,
  );
}

/** Someone who no longer controls the repository must not go on managing its listing. */
export async function lapseProof(transaction: Connection, row: MarketplaceRow, why: string): Promise<void> {
  const { operatorTrust } = row;
  await transaction
    .update(marketplaces)
    .set({ ...UNCLAIMED, operatorTrust, grantedTrust: grantedTrustOf({ operatorTrust, proof: null }) })
    .where(eq(marketplaces.id, row.id));
  await audit(transaction, ITSELF, "marketplace.unverify", row.name, why);
}
