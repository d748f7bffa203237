import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { plugins, revocations } from "../../../db/schema.ts";
import { mayReplace } from "./authority.ts";

/** A rename must neither shake a withdrawal off, nor put a weaker word in place of the operator's. */
export async function carryRevocations(transaction: Connection, fromId: number, pluginId: number): Promise<void> {
  for (const { id: _id, ...revocation } of await transaction
    .select()
    .from(revocations)
    .where(eq(revocations.pluginId, fromId))) {
    const isSame = and(eq(revocations.pluginId, pluginId), eq(revocations.digest, revocation.digest));
    const [earlier] = await transaction.select().from(revocations).where(isSame);
    if (!mayReplace(revocation.authority, earlier)) continue;
    await transaction.delete(revocations).where(isSame);
    await transaction.insert(revocations).values({ ...revocation, pluginId });
  }
}

export async function carryMarks(
  transaction: Connection,
  from: typeof plugins.$inferSelect,
  pluginId: number,
): Promise<void> {
  const [to] = await transaction.select().from(plugins).where(eq(plugins.id, pluginId));
  for (const column of ["deprecation", "delisting"] as const) {
    const mark = from[column];
    if (mark && mayReplace(mark.authority, to?.[column]))
      await transaction
        .update(plugins)
        .set({ [column]: mark })
        .where(eq(plugins.id, pluginId));
  }
}
