import { and, eq } from "drizzle-orm";
import { users } from "../../../db/account-schema.ts";
import { curators } from "../../../db/collection-schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { quote } from "../../format/text.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context } from "../registry.ts";
import { requireCurated, touch } from "./collection-row.ts";

export function setCurator(context: Context, name: string, email: string, isCurator: boolean): Promise<void> {
  const { registry, viewer } = context;
  return registry.db.write(async (transaction) => {
    const row = await requireCurated(context, transaction, name);
    const [user] = await transaction.select().from(users).where(eq(users.email, email.trim().toLowerCase()));
    if (!user)
      throw new PlugportError(
        "user-not-found",
        `No account here has the address ${quote(email)}.`,
        "Ask the operator to invite them.",
      );
    const isOwn = eq(curators.collectionId, row.id);
    await transaction.delete(curators).where(and(isOwn, eq(curators.userId, user.id)));
    if (isCurator) await transaction.insert(curators).values({ collectionId: row.id, userId: user.id });
    if (viewer.role !== "operator" && (await transaction.select().from(curators).where(isOwn)).length === 0)
      throw new PlugportError(
        "last-curator",
        `You are the only curator of ${row.name}.`,
        "Add another first, or remove the collection.",
      );
    await touch(transaction, row);
    await audit(transaction, viewer, `collection.${isCurator ? "add" : "remove"}-curator`, row.name, user.email);
  });
}
