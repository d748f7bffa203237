import { and, eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { marketplaces, repositories } from "../../../db/schema.ts";
import { repositoryKey } from "../../sources/github/repositories.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import type { Binding } from "./repository-watch.ts";

const selectBinding = prepared((connection) =>
  connection
    .select()
    .from(repositories)
    .where(and(eq(repositories.marketplaceId, sql.placeholder("id")), eq(repositories.key, sql.placeholder("key")))),
);

/** That of the repository which it is in, as against those that its entries point to. */
export async function ownBindingOf(
  { github }: Registry,
  connection: Connection,
  { id, source }: MarketplaceRow,
): Promise<Binding | undefined> {
  const key = repositoryKey(github, source);
  return key === null ? undefined : (await selectBinding(connection).execute({ id, key }))[0];
}

/** The marketplaces that are in this repository, under whatever name they know it by. */
export async function rowsInRepository(
  registry: Registry,
  connection: Connection,
  repositoryId: number,
): Promise<MarketplaceRow[]> {
  const bound = await connection
    .select({ row: marketplaces })
    .from(repositories)
    .innerJoin(marketplaces, eq(marketplaces.id, repositories.marketplaceId))
    .where(eq(repositories.repositoryId, repositoryId));
  const rows: MarketplaceRow[] = [];
  for (const { row } of bound)
    if ((await ownBindingOf(registry, connection, row))?.repositoryId === repositoryId) rows.push(row);
  return rows;
}
