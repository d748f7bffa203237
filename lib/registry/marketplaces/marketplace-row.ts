import { and, eq, sql, type SQL } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import type { IndexRequest } from "../../../db/job-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { marketplaces, type Authority } from "../../../db/schema.ts";
import type { TokenScope } from "../../format/accounts.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { formatSource, isOnDisk, sourceOrigin, type Source } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { requireAuthority, requireReader, requireScope, seesPrivate } from "../access.ts";
import { findCollection } from "../collections/collection-row.ts";
import type { Context } from "../registry.ts";

export type MarketplaceRow = typeof marketplaces.$inferSelect;

const selectRow = prepared((connection) =>
  connection
    .select()
    .from(marketplaces)
    .where(eq(marketplaces.key, sql.placeholder("key"))),
);

export function marketplaceNotFound(name: string): PlugportError {
  return new PlugportError(
    "marketplace-not-found",
    `There is no marketplace ${quote(name)} on this registry.`,
    "See `plugport marketplace list`.",
  );
}

export async function findRow(connection: Connection, name: string): Promise<MarketplaceRow | undefined> {
  return (await selectRow(connection).execute({ key: nameKey(name) }))[0];
}

export async function requireListedRow(connection: Connection, name: string): Promise<MarketplaceRow> {
  const row = await findRow(connection, name);
  if (row && !row.removed) return row;
  const collection = await findCollection(connection, name);
  if (!collection || collection.removed) throw marketplaceNotFound(name);
  throw new PlugportError(
    "is-a-collection",
    `${collection.name} is a collection, so it has no source and no releases of its own.`,
    `It keeps up with its entries' origins by itself, and is curated at /collections/${collection.name}.`,
  );
}

export async function requireVisibleRow(
  context: Context,
  connection: Connection,
  name: string,
): Promise<MarketplaceRow> {
  requireReader(context);
  const row = await requireListedRow(connection, name);
  if (row.private && !seesPrivate(context, row)) throw marketplaceNotFound(name);
  return row;
}

/** For a change that its publisher or the operator may make. */
export async function requireManagedRow(
  context: Context,
  connection: Connection,
  name: string,
  scope: TokenScope,
): Promise<{ row: MarketplaceRow; authority: Authority }> {
  requireScope(context.viewer, scope);
  const row = await requireVisibleRow(context, connection, name);
  return { row, authority: requireAuthority(context.viewer, row, scope) };
}

/** The row again, unless the name has passed to another source while a job worked on it. */
export async function requireSameRow(
  connection: Connection,
  { name, origin }: MarketplaceRow,
): Promise<MarketplaceRow> {
  const row = await requireListedRow(connection, name);
  if (row.origin !== origin) throw marketplaceNotFound(name);
  return row;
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
  return rows.find((row) => request.kind !== "add" || formatSource(row.source) === formatSource(request.source));
}

/** Those whose names belong to any folder of this source's repository, removed ones too. */
export async function rowsFrom(connection: Connection, source: Source): Promise<MarketplaceRow[]> {
  if (source.kind !== "git" || isOnDisk(source)) return [];
  return await connection.select().from(marketplaces).where(isInRepository(source.url));
}

/** How the origins of all its folders begin, in lower case. It ends in `#`. */
export function repositoryOrigin(url: string): string {
  return sourceOrigin({ kind: "git", url, ref: null, folder: "", login: null }).toLowerCase();
}

/** A range, so that the index serves it. */
export function isInRepository(url: string): SQL {
  const [origin, start] = [sql`lower(${marketplaces.origin})`, repositoryOrigin(url)];
  return sql`(${origin} >= ${start} and ${origin} < ${`${start.slice(0, -1)}$`})`;
}

export function succeededNow(): Pick<MarketplaceRow, "lastAttemptAt" | "lastSuccessAt" | "error"> {
  const now = new Date().toISOString();
  return { lastAttemptAt: now, lastSuccessAt: now, error: null };
}
