import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { marketplaces, repositories } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { quote } from "../../format/text.ts";
import { repositoryKey } from "../../sources/github/repositories.ts";
import { forbidden, requireScope } from "../access.ts";
import { enqueueJob } from "../jobs/enqueue-job.ts";
import { requireManagedRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import { UNCLAIMED } from "../ownership/record-proof.ts";
import type { Actor, Context } from "../registry.ts";
import { hasChangedHands, type Binding } from "./repository-watch.ts";

/** Ends a freeze by binding the name to the repository that now has it, and reads the marketplace again. */
export function acceptRepository(context: Context, name: string, repository: string): Promise<Job> {
  const { registry, viewer } = context;
  return enqueueJob(context, async (transaction) => {
    const { row, authority } = await requireManagedRow(context, transaction, name, "publish");
    const key = repository.trim().toLowerCase();
    const isOwn = key === repositoryKey(registry.github, row.source);
    if (isOwn) requireScope(viewer, "admin");
    if (authority === "submitter")
      throw forbidden("Only a verified owner can accept a repository.", "Prove control of the marketplace first.");
    const [binding] = await transaction.select().from(repositories).where(isBinding(row, key));
    if (!binding || !hasChangedHands(binding))
      throw new PlugportError("not-frozen", `${quote(repository)} has not changed hands.`, "See the dashboard.");
    await rebind(transaction, viewer, row, binding, isOwn);
    return [{ kind: "sync", name: row.name }, row.source];
  });
}

/** Nothing that was proved of, or granted to, the marketplace's own repository passes to another owner. */
export async function rebind(
  transaction: Connection,
  actor: Actor,
  row: MarketplaceRow,
  { key, ownerId, seen }: Binding,
  isOwn: boolean,
): Promise<void> {
  await transaction
    .update(repositories)
    .set({ repositoryId: seen.id, ownerId: seen.ownerId })
    .where(isBinding(row, key));
  if (isOwn && ownerId !== seen.ownerId)
    await transaction.update(marketplaces).set(UNCLAIMED).where(eq(marketplaces.id, row.id));
  await audit(transaction, actor, "marketplace.thaw", row.name, key);
}

function isBinding({ id }: MarketplaceRow, key: string): ReturnType<typeof and> {
  return and(eq(repositories.marketplaceId, id), eq(repositories.key, key));
}
