// What a marketplace and a collection have in common: a name, and the releases that are listed under it.
import { sql, type SQL } from "drizzle-orm";
import { marketplaces } from "../../../db/schema.ts";
import { inCollection } from "../../format/dependencies.ts";
import { nameKey } from "../../format/identity.ts";
import type { Dependency } from "../../format/model.ts";
import { ANONYMOUS, requireReader, seesPrivate } from "../access.ts";
import { findCollection, isListedIn, type CollectionRow } from "../collections/collection-row.ts";
import { isCurrent } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { requireVisibleRow, type MarketplaceRow } from "./marketplace-row.ts";

export interface Catalog extends Pick<MarketplaceRow, "id" | "name" | "description" | "owner"> {
  collection: CollectionRow | null;
  /** Even its name takes a sign-in to see. */
  isHidden: boolean;
  /** True of a row of `selectReleases` that it lists now. */
  lists: SQL;
}

export async function requireCatalog(context: Context, name: string): Promise<Catalog> {
  requireReader(context);
  const { db, isPrivate } = context.registry;
  const collection = await findCollection(db.read, name);
  if (collection && !collection.removed)
    return { ...collection, owner: null, collection, isHidden: isPrivate, lists: isListedIn(collection) };
  const row = await requireVisibleRow(context, db.read, name);
  const isHidden = isPrivate || (row.private && !seesPrivate({ ...context, viewer: ANONYMOUS }, row));
  return { ...row, collection: null, isHidden, lists: sql`(${marketplaces.id} = ${row.id} and ${isCurrent})` };
}

/** A dependency that the catalog itself lists names no marketplace, since its feed may go by another name. */
export function servedDependencies({ name, collection }: Catalog, declared: Dependency[]): Dependency[] {
  if (collection) return inCollection(declared);
  return declared.map((each) =>
    nameKey(each.marketplace ?? "") === nameKey(name) ? { ...each, marketplace: null } : each,
  );
}
