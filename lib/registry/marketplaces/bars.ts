import { inArray } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { bars, type Authority } from "../../../db/schema.ts";
import type { Source } from "../../format/source.ts";
import { repositoryOrigin } from "./marketplace-row.ts";

/** Who removed a marketplace of this repository, unless it has been added again. */
export async function barOn(
  connection: Connection,
  source: Source,
  repositoryId?: number,
): Promise<Authority | undefined> {
  const rows = await connection
    .select()
    .from(bars)
    .where(inArray(bars.repository, keysOf(source, repositoryId)));
  return (rows.find(({ authority }) => authority === "operator") ?? rows[0])?.authority;
}

/** Null lifts the bar. An owner's never replaces the operator's. */
export async function setBar(
  transaction: Connection,
  source: Source,
  repositoryId: number | undefined,
  authority: Authority | null,
): Promise<void> {
  if (authority === "submitter") return;
  const keys = keysOf(source, repositoryId);
  if (authority !== "owner") await transaction.delete(bars).where(inArray(bars.repository, keys));
  if (authority)
    for (const repository of keys)
      await transaction.insert(bars).values({ repository, authority }).onConflictDoNothing();
}

/** Its id on GitHub outlasts a rename. */
function keysOf(source: Source, repositoryId: number | undefined): string[] {
  return source.kind === "git" ? [repositoryOrigin(source.url), ...(repositoryId ? [String(repositoryId)] : [])] : [];
}
