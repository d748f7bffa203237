import { eq } from "drizzle-orm";
import { marketplaces } from "../../../db/schema.ts";
import type { Trust } from "../../format/model.ts";
import type { Audience } from "../../format/reports.ts";
import { audit } from "../oversight/audit-log.ts";
import { grantedTrustOf, withoutSubmitter } from "../ownership/record-proof.ts";
import type { Context } from "../registry.ts";
import { requireManagedRow } from "./marketplace-row.ts";

/** The operator's word on a marketplace. Null takes it back. */
export function changeMarketplace(
  context: Context,
  name: string,
  change: { trust?: Trust | null; audience?: Audience | null },
): Promise<void> {
  const { registry, viewer } = context;
  return registry.db.write(async (transaction) => {
    const { row } = await requireManagedRow(context, transaction, name, "admin");
    const { trust: operatorTrust = row.operatorTrust, audience = row.audience } = change;
    await transaction
      .update(marketplaces)
      .set({
        operatorTrust,
        audience,
        grantedTrust: grantedTrustOf({ ...row, operatorTrust }),
        ...((operatorTrust ?? "community") !== "community" && withoutSubmitter(row)),
      })
      .where(eq(marketplaces.id, row.id));
    if (operatorTrust !== row.operatorTrust)
      await audit(transaction, viewer, "marketplace.trust", row.name, operatorTrust ?? "by proof");
    if (audience !== row.audience)
      await audit(transaction, viewer, "marketplace.audience", row.name, audience ?? "default");
  });
}
