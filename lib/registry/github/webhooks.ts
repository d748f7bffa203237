import { createHmac, randomUUID } from "node:crypto";
import { verify } from "@octokit/webhooks-methods";
import { and, eq, inArray, lt, or, type SQL } from "drizzle-orm";
import { deliveries } from "../../../db/job-schema.ts";
import { marketplaces, repositories } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { parseJson } from "../../format/json/parse-json.ts";
import { decodeText } from "../../format/text.ts";
import { insertJob } from "../jobs/enqueue-job.ts";
import { isInRepository, requireManagedRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context, Registry } from "../registry.ts";

export const WEBHOOK_PATH = "/api/v1/webhooks/github";
/** GitHub lets a delivery be sent again for three days. */
const REMEMBERED_MS = 7 * 24 * 60 * 60 * 1000;
const EVENTS = ["push", "create", "delete", "repository"];

export interface Delivery {
  id: string;
  event: string;
  signature: string;
  body: Uint8Array;
}

/** Replaces the marketplace's secret. It is not stored, so this is the one time that it is shown. */
export function createWebhookSecret(context: Context, name: string): Promise<string> {
  const { registry, viewer } = context;
  return registry.db.write(async (transaction) => {
    const { row } = await requireManagedRow(context, transaction, name, "publish");
    const webhookSalt = randomUUID();
    await transaction.update(marketplaces).set({ webhookSalt }).where(eq(marketplaces.id, row.id));
    await audit(transaction, viewer, "marketplace.webhook", row.name);
    return secretOf(registry, webhookSalt);
  });
}

/** Brings the next poll forward. Nothing in the payload is taken on trust but which repository to ask. */
export async function receiveWebhook(
  { registry }: Context,
  { id, event, signature, body }: Delivery,
  limit: (marketplace: string) => Promise<void>,
): Promise<{ queued: number; duplicate: boolean }> {
  const text = decodeText(body);
  const isSignedWith = async (secret: string | null): Promise<boolean> =>
    Boolean(secret && text && /^sha256=[0-9a-f]{64}$/.test(signature) && (await verify(secret, text, signature)));
  const isOperators = await isSignedWith(registry.github.webhookSecret);
  const targets: MarketplaceRow[] = [];
  const repository = await repositoryIn(text);
  for (const row of await marketplacesAt(registry, repository))
    if (isOperators || (await isSignedWith(row.webhookSalt && secretOf(registry, row.webhookSalt)))) targets.push(row);
  if (!isOperators && targets.length === 0)
    throw new PlugportError(
      "unauthorized",
      "The webhook's signature does not match a secret for its repository.",
      "Make a new secret on the marketplace's dashboard, and give it to GitHub.",
    );
  if (!EVENTS.includes(event) || targets.length === 0) return { queued: 0, duplicate: false };
  if (!/^[\w-]{1,100}$/.test(id))
    throw new PlugportError("invalid-request", "The webhook has no id.", "Send X-GitHub-Delivery, as GitHub does.");

  if (!isOperators) for (const { key } of targets) await limit(key);
  const isNew = await registry.db.write(async (transaction) => {
    await transaction.delete(deliveries).where(lt(deliveries.at, Date.now() - REMEMBERED_MS));
    const added = await transaction.insert(deliveries).values({ id, at: Date.now() }).onConflictDoNothing().returning();
    if (added.length === 0) return false;
    // A rename or a transfer, which the poll must then ask GitHub about.
    if (event === "repository")
      await transaction
        .update(repositories)
        .set({ checkedAt: 0 })
        .where(
          and(
            isNamedBy(repository),
            inArray(
              repositories.marketplaceId,
              targets.map((row) => row.id),
            ),
          ),
        );
    for (const { name, source } of targets) await insertJob(transaction, { kind: "poll", name }, source);
    return true;
  });
  registry.onJobQueued();
  return { queued: isNew ? targets.length : 0, duplicate: !isNew };
}

/** GitHub sends a form unless it is told to send JSON. */
async function repositoryIn(text: string): Promise<JsonNode> {
  const json = text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text;
  const payload = await attempt(() => parseJson(Buffer.from(json), "The payload"));
  return (isPlugportError(payload) ? JsonNode.of(null, "") : payload).get("repository");
}

/** Those that are in the repository or have an entry that points there, by its name or by its id. */
async function marketplacesAt({ db, github }: Registry, repository: JsonNode): Promise<MarketplaceRow[]> {
  const key = repository.get("full_name").text?.toLowerCase();
  if (!key) return [];
  const bound = db.read.select({ id: repositories.marketplaceId }).from(repositories).where(isNamedBy(repository));
  const isThere = or(isInRepository(`${github.url}/${key}`), inArray(marketplaces.id, bound));
  return await db.read
    .select()
    .from(marketplaces)
    .where(and(eq(marketplaces.removed, false), isThere));
}

function isNamedBy(repository: JsonNode): SQL | undefined {
  const key = repository.get("full_name").text?.toLowerCase() ?? "";
  return or(eq(repositories.key, key), eq(repositories.repositoryId, Number(repository.get("id").value) || 0));
}

function secretOf({ secret }: Registry, salt: string): string {
  return createHmac("sha256", secret).update(`webhook ${salt}`).digest("hex");
}
