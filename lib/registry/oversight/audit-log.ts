import { and, desc, lt, or, sql } from "drizzle-orm";
import { auditLog } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import type { AuditEntry } from "../../format/accounts.ts";
import { requireScope } from "../access.ts";
import type { Actor, Context } from "../registry.ts";

const PAGE = 100;

/** Takes the transaction of the change itself, so that neither can be stored without the other. */
export async function audit(
  transaction: Connection,
  actor: Pick<Actor, "name">,
  action: string,
  subject: string,
  detail = "",
): Promise<void> {
  await transaction
    .insert(auditLog)
    .values({ at: new Date().toISOString(), actor: actor.name, action, subject, detail });
}

/** Newest first. `next` is the `before` of the following page. */
export async function readAuditLog(
  { registry, viewer }: Context,
  { before, q }: { before?: number; q?: string },
): Promise<{ entries: AuditEntry[]; next: number | null }> {
  requireScope(viewer, "admin");
  const text = q?.trim().toLowerCase();
  const columns = [auditLog.actor, auditLog.action, auditLog.subject];
  const rows = await registry.db.read
    .select()
    .from(auditLog)
    .where(
      and(
        before === undefined ? undefined : lt(auditLog.id, before),
        text ? or(...columns.map((column) => sql`instr(lower(${column}), ${text}) > 0`)) : undefined,
      ),
    )
    .orderBy(desc(auditLog.id))
    .limit(PAGE + 1);
  return { entries: rows.slice(0, PAGE), next: (rows.length > PAGE && rows[PAGE - 1]?.id) || null };
}
