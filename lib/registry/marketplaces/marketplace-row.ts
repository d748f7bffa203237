import { eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { marketplaces } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { isName, NAME_HINT, nameKey } from "../../format/identity.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { marketplaceNotFound } from "./get-marketplaces.ts";

export type MarketplaceRow = typeof marketplaces.$inferSelect;

/** The ids of plugins installed without a registry start with it. */
const RESERVED_NAME = "direct";
const ALIAS_HINT = "List it under another name with --name NAME.";

export async function findRow(connection: Connection, name: string): Promise<MarketplaceRow | undefined> {
  return (
    await connection
      .select()
      .from(marketplaces)
      .where(eq(marketplaces.key, nameKey(name)))
  )[0];
}

export async function requireListedRow(connection: Connection, name: string): Promise<MarketplaceRow> {
  const row = await findRow(connection, name);
  if (!row || row.removed) throw marketplaceNotFound(name);
  return row;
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

/** The row that already has this name, if the source may take it over. */
export async function claimName(
  connection: Connection,
  name: string,
  source: Source,
): Promise<MarketplaceRow | undefined> {
  if (!isName(name) || nameKey(name) === RESERVED_NAME) {
    const rule = isName(name) ? "That name is reserved." : NAME_HINT;
    throw new PlugportError("invalid-name", `${quote(name)} cannot be a marketplace's name.`, `${rule} ${ALIAS_HINT}`);
  }
  const row = await findRow(connection, name);
  if (!row?.origin || row.origin === sourceOrigin(source)) return row;
  throw new PlugportError(
    "name-taken",
    `The marketplace name ${quote(row.name)} belongs to another source, ${formatSource(row.source)}.`,
    `${ALIAS_HINT} Or free the name with \`plugport marketplace remove ${row.name} --free-name\`.`,
  );
}
