import { eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { bars, type Authority } from "../../../db/schema.ts";
import type { Source } from "../../format/source.ts";
import { repositoryOrigin } from "./marketplace-row.ts";

/** Who removed a marketplace of this source's repository, unless it has been added again. */
export async function barOn(connection: Connection, source: Source): Promise<Authority | undefined> {
  if (source.kind !== "git") return undefined;
  return (
    await connection
      .select()
      .from(bars)
      .where(eq(bars.repository, repositoryOrigin(source.url)))
  )[0]?.authority;
}

/** Null lifts the bar. An owner's never replaces the operator's. */
export async function setBar(transaction: Connection, source: Source, authority: Authority | null): Promise<void> {
  if (source.kind !== "git" || authority === "submitter") return;
  const repository = repositoryOrigin(source.url);
  if (authority !== "owner") await transaction.delete(bars).where(eq(bars.repository, repository));
  if (authority) await transaction.insert(bars).values({ repository, authority }).onConflictDoNothing();
}
