// An invitation's secret travels in a link's fragment, which no server or proxy is sent.
import { and, eq, gt } from "drizzle-orm";
import { invitations, users } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import type { Invitation, Role, SignInMethod } from "../../format/accounts.ts";
import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { requireScope } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context, Registry } from "../registry.ts";
import { signInRefusal } from "./rules.ts";
import { daysFromNow, newSecret } from "./secrets.ts";

export interface Applicant {
  method: SignInMethod;
  /** The hash of an invitation's secret. */
  invitation: string | null;
}

const INVITATION_DAYS = 7;
const SETUP_DAYS = 1;
const INVITATION = {
  id: invitations.id,
  role: invitations.role,
  note: invitations.note,
  expiresAt: invitations.expiresAt,
};

export async function invite(
  { registry, viewer }: Context,
  { role, note }: { role: Role; note: string },
): Promise<Invitation & { path: string }> {
  requireScope(viewer, "admin");
  return registry.db.write(async (transaction) => {
    const invitation = await insertInvitation(transaction, { role, note, inviterId: viewer.userId, isSetup: false });
    await audit(transaction, viewer, "invitation.create", `#${invitation.id} ${note}`.trim(), `as ${role}`);
    return invitation;
  });
}

/** The path of the link that makes the operator's account. Null once there is one. Each call ends the earlier link. */
export async function inviteFirstOperator({ db }: Registry): Promise<string | null> {
  const operators = await db.read.select({ id: users.id }).from(users).where(eq(users.role, "operator")).limit(1);
  if (operators.length > 0) return null;
  return db.write(async (transaction) => {
    await transaction.delete(invitations).where(eq(invitations.isSetup, true));
    return (await insertInvitation(transaction, { role: "operator", note: "First start", isSetup: true })).path;
  });
}

export async function listInvitations({ registry, viewer }: Context): Promise<Invitation[]> {
  requireScope(viewer, "admin");
  const isOpen = gt(invitations.expiresAt, new Date().toISOString());
  return await registry.db.read.select(INVITATION).from(invitations).where(isOpen).orderBy(invitations.id);
}

export async function withdrawInvitation({ registry, viewer }: Context, id: number): Promise<Invitation> {
  requireScope(viewer, "admin");
  return registry.db.write(async (transaction) => {
    const [row] = await transaction.delete(invitations).where(eq(invitations.id, id)).returning(INVITATION);
    if (!row) throw new PlugportError("invitation-not-found", `There is no invitation ${id}.`, "It may be used.");
    await audit(transaction, viewer, "invitation.withdraw", `#${id} ${row.note}`.trim());
    return row;
  });
}

/** The role that the applicant would get. Throws if they may have no account. */
export async function roleFor(
  { signUp }: Registry,
  connection: Connection,
  { method, invitation }: Applicant,
): Promise<Role> {
  if (invitation === null) {
    if (signUp.includes(method)) return "member";
    throw signInRefusal("invitation-needed");
  }
  const [row] = await connection
    .select(INVITATION)
    .from(invitations)
    .where(and(eq(invitations.hash, invitation), gt(invitations.expiresAt, new Date().toISOString())));
  if (row) return row.role;
  throw signInRefusal("invitation-invalid");
}

/** Uses the invitation up, in the transaction that makes the account. */
export async function admit(
  registry: Registry,
  transaction: Connection,
  applicant: Applicant & { email: string },
): Promise<Role> {
  const { email, method, invitation } = applicant;
  const role = await roleFor(registry, transaction, applicant);
  if (invitation !== null) await transaction.delete(invitations).where(eq(invitations.hash, invitation));
  if (role === "operator") await transaction.delete(invitations).where(eq(invitations.isSetup, true));
  const how = `as ${role}, with ${method}${invitation === null ? "" : ", by invitation"}`;
  await audit(transaction, { name: email }, "user.create", email, how);
  return role;
}

async function insertInvitation(
  transaction: Connection,
  values: Omit<typeof invitations.$inferInsert, "hash" | "expiresAt">,
): Promise<Invitation & { path: string }> {
  const secret = newSecret("ppi");
  const expiresAt = daysFromNow(values.isSetup ? SETUP_DAYS : INVITATION_DAYS);
  const [row] = await transaction
    .insert(invitations)
    .values({ ...values, hash: sha256(secret), expiresAt })
    .returning(INVITATION);
  if (!row) throw new Error("The invitation was not stored");
  return { ...row, path: `/join#${secret}` };
}
