import { and, desc, eq, isNotNull, sql } from "drizzle-orm";
import { invitations, sessions, tokens, users } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { marketplaces } from "../../../db/schema.ts";
import type { Role, User } from "../../format/accounts.ts";
import { PlugportError } from "../../format/errors.ts";
import { forbidden, requireScope } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import { lapseProof } from "../ownership/record-proof.ts";
import type { Context } from "../registry.ts";
import { authOf } from "./auth.ts";

type UserRow = typeof users.$inferSelect;

export const MOST_USERS_LISTED = 200;

/** The newest first. */
export async function listUsers({ registry, viewer }: Context, q = ""): Promise<User[]> {
  requireScope(viewer, "admin");
  const rows = await registry.db.read
    .select()
    .from(users)
    .where(sql`instr(lower(${users.email} || ' ' || ${users.name}), ${q.trim().toLowerCase()}) > 0`)
    .orderBy(desc(users.createdAt))
    .limit(MOST_USERS_LISTED);
  return rows.map(userOf);
}

/** A suspended user's sessions and tokens end, and what they proved no longer counts. */
export async function changeUser(
  { registry, viewer }: Context,
  id: string,
  change: { role?: Role; suspended?: boolean },
): Promise<User> {
  requireScope(viewer, "admin");
  if (id === viewer.userId)
    throw forbidden("You cannot change your own role, or suspend yourself.", "Ask another operator.");
  return registry.db.write(async (transaction) => {
    const before = await requireUser(transaction, id);
    const { role = before.role, suspended = before.suspended } = change;
    await transaction.update(users).set({ role, suspended }).where(eq(users.id, id));
    if (role !== before.role) await audit(transaction, viewer, "user.role", before.email, role);
    if (suspended !== before.suspended)
      await audit(transaction, viewer, suspended ? "user.suspend" : "user.restore", before.email);
    // An open invitation would let them back in.
    if (suspended || role !== "operator") await transaction.delete(invitations).where(eq(invitations.inviterId, id));
    if (suspended) {
      await transaction.delete(sessions).where(eq(sessions.userId, id));
      await transaction.delete(tokens).where(eq(tokens.userId, id));
      const isProved = and(eq(marketplaces.publisherId, id), isNotNull(marketplaces.proof));
      for (const row of await transaction.select().from(marketplaces).where(isProved))
        await lapseProof(transaction, row, "its publisher is suspended");
    }
    return userOf({ ...before, role, suspended });
  });
}

/** The path of a link that lets the user set a new password, once. */
export async function createResetLink({ registry, viewer }: Context, id: string): Promise<string> {
  requireScope(viewer, "admin");
  const { api, together, resetTokens } = await authOf(registry);
  return together(async (transaction) => {
    const { email } = await requireUser(transaction, id);
    await api.requestPasswordReset({ body: { email } });
    await audit(transaction, viewer, "user.reset-link", email);
    const token = resetTokens.get(id);
    resetTokens.delete(id);
    if (!token) throw new Error("No reset link was made");
    return `/reset-password#${token}`;
  });
}

async function requireUser(connection: Connection, id: string): Promise<UserRow> {
  const [row] = await connection.select().from(users).where(eq(users.id, id));
  if (row) return row;
  throw new PlugportError("user-not-found", "There is no such user.", "See the page /admin/users.");
}

function userOf({ id, name, email, role, suspended, storedBytes, createdAt }: UserRow): User {
  return { id, name, email, role, suspended, storedBytes, createdAt: createdAt.toISOString() };
}
