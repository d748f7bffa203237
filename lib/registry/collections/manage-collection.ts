import { count, eq } from "drizzle-orm";
import { collectionEntries, collections, curators } from "../../../db/collection-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { DEFAULT_WAIT_HOURS } from "../../format/collections.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { plural, quote } from "../../format/text.ts";
import { isOperator, requireScope } from "../access.ts";
import { refuseImitation, requireValidName } from "../marketplaces/choose-name.ts";
import { findRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context } from "../registry.ts";
import { curates, findCollection, requireCurated, touch } from "./collection-row.ts";

export interface CollectionSettings {
  description?: string;
  waitHours?: number;
}

const NAME_HINT = "Choose another name.";

/** Whoever makes it is its first curator. Only the curators of a removed one, or the operator, can have its name again. */
export async function createCollection(context: Context, name: string, settings: CollectionSettings): Promise<void> {
  const { registry, viewer } = context;
  const { description = "", waitHours = DEFAULT_WAIT_HOURS } = settings;
  requireScope(viewer, "publish");
  requireValidName(name, NAME_HINT);
  await registry.db.write(async (transaction) => {
    const earlier = await findCollection(transaction, name);
    const isFree = earlier
      ? earlier.removed && (await curates(transaction, viewer, earlier))
      : !(await findRow(transaction, name));
    if (!isFree)
      throw new PlugportError("name-taken", `A marketplace or a collection has the name ${quote(name)}.`, NAME_HINT);
    if (!earlier && !isOperator(viewer)) {
      await refuseImitation(transaction, name, { owner: null, restricted: true, hint: NAME_HINT });
      await requireRoom(context, transaction);
    }
    const values = {
      description,
      waitHours,
      removed: false,
      revision: (earlier?.revision ?? 0) + 1,
      changedAt: new Date().toISOString(),
    };
    const [row] = await transaction
      .insert(collections)
      .values({ ...values, name, key: nameKey(name), payerId: isOperator(viewer) ? null : viewer.userId })
      .onConflictDoUpdate({ target: collections.key, set: values })
      .returning();
    if (!row) throw new Error("The collection was not stored");
    await transaction.delete(curators).where(eq(curators.collectionId, row.id));
    if (viewer.userId !== null)
      await transaction.insert(curators).values({ collectionId: row.id, userId: viewer.userId });
    await audit(transaction, viewer, "collection.create", row.name);
  });
}

export async function changeCollection(context: Context, name: string, settings: CollectionSettings): Promise<void> {
  const { registry, viewer } = context;
  await registry.db.write(async (transaction) => {
    const row = await requireCurated(context, transaction, name);
    const { description = row.description, waitHours = row.waitHours } = settings;
    await touch(transaction, row, { description, waitHours });
    await audit(transaction, viewer, "collection.change", row.name, `new releases wait ${plural(waitHours, "hour")}`);
  });
  registry.onJobQueued();
}

/** Its name and its version strings stay taken. */
export function removeCollection(context: Context, name: string): Promise<{ name: string }> {
  return context.registry.db.write(async (transaction) => {
    const row = await requireCurated(context, transaction, name);
    await transaction.delete(collectionEntries).where(eq(collectionEntries.collectionId, row.id));
    // What the operator takes down must stay down.
    if (context.viewer.role === "operator") await transaction.delete(curators).where(eq(curators.collectionId, row.id));
    await touch(transaction, row, { removed: true });
    await audit(transaction, context.viewer, "collection.remove", row.name);
    return { name: row.name };
  });
}

async function requireRoom({ registry: { quotas }, viewer }: Context, connection: Connection): Promise<void> {
  const [held] = await connection
    .select({ count: count() })
    .from(collections)
    .where(eq(collections.payerId, viewer.userId ?? ""));
  if ((held?.count ?? 0) < quotas.marketplaces) return;
  throw new PlugportError(
    "quota-exceeded",
    `An account may make ${plural(quotas.marketplaces, "collection")}, removed ones included.`,
    "Use one of those again, or ask the operator to raise the quota.",
  );
}
