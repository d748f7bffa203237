import { and, eq, sql, type SQL } from "drizzle-orm";
import { collectionEntries, collections, curators } from "../../../db/collection-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { quote } from "../../format/text.ts";
import { forbidden, requireReader, requireScope } from "../access.ts";
import type { Context, Viewer } from "../registry.ts";

export type CollectionRow = typeof collections.$inferSelect;

const selectRow = prepared((connection) =>
  connection
    .select()
    .from(collections)
    .where(eq(collections.key, sql.placeholder("key"))),
);

/** A removed one too. */
export async function findCollection(connection: Connection, name: string): Promise<CollectionRow | undefined> {
  return (await selectRow(connection).execute({ key: nameKey(name) }))[0];
}

export async function requireCollection(
  context: Context,
  connection: Connection,
  name: string,
): Promise<CollectionRow> {
  requireReader(context);
  const row = await findCollection(connection, name);
  if (row && !row.removed) return row;
  throw new PlugportError(
    "collection-not-found",
    `There is no collection ${quote(name)} on this registry.`,
    "See `plugport marketplace list`.",
  );
}

export async function requireCurated(
  context: Context,
  connection: Connection,
  name: string,
  scope: "read" | "publish" = "publish",
): Promise<CollectionRow> {
  requireScope(context.viewer, scope);
  const row = await requireCollection(context, connection, name);
  if (await curates(connection, context.viewer, row)) return row;
  throw forbidden(`You are not a curator of ${row.name}.`, "Ask one of its curators to add you.");
}

export async function curates(
  connection: Connection,
  { role, userId }: Viewer,
  { id }: CollectionRow,
): Promise<boolean> {
  if (role === "operator" || userId === null) return role === "operator";
  const isOwn = and(eq(curators.collectionId, id), eq(curators.userId, userId));
  return (await connection.select().from(curators).where(isOwn)).length > 0;
}

/** Also makes whatever was planned before this change start again. */
export async function touch(
  transaction: Connection,
  { id, revision }: CollectionRow,
  change: Partial<CollectionRow> = {},
): Promise<void> {
  await transaction
    .update(collections)
    .set({ ...change, revision: revision + 1, changedAt: new Date().toISOString() })
    .where(eq(collections.id, id));
  // What kept a release waiting may be gone.
  await transaction
    .update(collectionEntries)
    .set({ judgeAt: 0 })
    .where(and(eq(collectionEntries.collectionId, id), sql`${collectionEntries.judgeAt} is not null`));
}

/** An origin that its marketplace drops stays listed. One that someone has delisted here does not. */
export function isListedIn({ id }: Pick<CollectionRow, "id">): SQL {
  return sql`${plugins.delisting} is null and ${releases.id} in (select ${collectionEntries.releaseId} from ${collectionEntries} where ${eq(collectionEntries.collectionId, id)})`;
}
