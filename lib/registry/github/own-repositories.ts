import { eq, type SQL } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { marketplaces, repositories } from "../../../db/schema.ts";
import { repositoryKey } from "../../sources/github/repositories.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";

/** Marketplaces with the ids of the repositories that they are in, as against those that their entries point to. */
export async function withOwnRepository(
  { github }: Registry,
  connection: Connection,
  chosen: SQL,
): Promise<{ row: MarketplaceRow; repositoryId: number }[]> {
  const found = await connection
    .select({ row: marketplaces, key: repositories.key, repositoryId: repositories.repositoryId })
    .from(repositories)
    .innerJoin(marketplaces, eq(marketplaces.id, repositories.marketplaceId))
    .where(chosen);
  return found.filter(({ row, key }) => key === repositoryKey(github, row.source));
}
