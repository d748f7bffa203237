import { eq, sql } from "drizzle-orm";
import { users } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { PlugportError } from "../../format/errors.ts";
import { grouped } from "../../format/text.ts";

export interface StorageQuota {
  /** A user's id. Null for what the operator added. */
  payer: string | null;
  limit: number;
}

/** Releases are never deleted, so the count only grows. Throwing undoes the batch. */
export async function chargeStorage(
  transaction: Connection,
  { payer, limit }: StorageQuota,
  bytes: number,
): Promise<void> {
  if (payer === null) return;
  const [user] = await transaction
    .update(users)
    .set({ storedBytes: sql`${users.storedBytes} + ${bytes}` })
    .where(eq(users.id, payer))
    .returning({ storedBytes: users.storedBytes });
  if (user && user.storedBytes > limit)
    throw new PlugportError(
      "quota-exceeded",
      `This would take its publisher past the ${grouped(Math.ceil(limit / 2 ** 20))} MiB that an account may store.`,
      "Move large files out of the plugins' folders, or ask the operator to raise the quota.",
    );
}
