// Who may see and do what.
import { sql, type SQL } from "drizzle-orm";
import { marketplaces, releases, type Authority } from "../../db/schema.ts";
import { TOKEN_SCOPES, type TokenScope } from "../format/accounts.ts";
import { PlugportError } from "../format/errors.ts";
import type { Audience } from "../format/reports.ts";
import type { Context, Registry, Viewer } from "./registry.ts";

type Managed = Pick<typeof marketplaces.$inferSelect, "name" | "publisherId" | "proof">;

export const ANONYMOUS: Viewer = { role: "anonymous", userId: null, name: "anonymous", scopes: [], by: "nothing" };
export const OPERATOR: Viewer = {
  role: "operator",
  userId: null,
  name: "operator token",
  scopes: TOKEN_SCOPES,
  by: "token",
};
/** For what the registry does of its own accord. */
export const ITSELF: Viewer = { ...OPERATOR, name: "registry" };

export const LOGIN_HINT =
  "Sign in, or run `plugport login`. A program sends `Authorization: Bearer TOKEN`, or sets PLUGPORT_REGISTRY and PLUGPORT_TOKEN.";

export function forbidden(message: string, hint: string): PlugportError {
  return new PlugportError("forbidden", message, hint);
}

export function isOperator({ role, scopes }: Viewer): boolean {
  return role === "operator" && scopes.includes("admin");
}

export function requireReader({ registry, viewer }: Context): void {
  if (registry.isPrivate && viewer.role === "anonymous")
    throw new PlugportError("unauthorized", "This registry is private.", LOGIN_HINT);
}

export function requireScope({ role, scopes }: Viewer, scope: TokenScope): void {
  if (role === "anonymous") throw new PlugportError("unauthorized", "This takes an account.", LOGIN_HINT);
  if (scope === "admin" && role !== "operator")
    throw forbidden("Only the registry's operator may do this.", "Ask the operator.");
  if (scope !== "read" && !scopes.includes(scope) && !scopes.includes("admin"))
    throw forbidden(`This token lacks the scope "${scope}".`, "Make one that has it, on the page /account.");
}

/** The user's id. A token is not enough, so that one that leaks cannot be made to outlast its withdrawal. */
export function requireSession(viewer: Viewer): string {
  requireScope(viewer, "read");
  if (viewer.by === "session" && viewer.userId !== null) return viewer.userId;
  throw forbidden("A token cannot do this.", "Sign in with a browser.");
}

/** Null for someone who does not manage the marketplace. */
export function authorityOver({ role, userId }: Viewer, { publisherId, proof }: Managed): Authority | null {
  if (role === "operator") return "operator";
  if (userId === null || userId !== publisherId) return null;
  return proof ? "owner" : "submitter";
}

export function requireAuthority(viewer: Viewer, marketplace: Managed, scope: TokenScope): Authority {
  requireScope(viewer, scope);
  const authority = authorityOver(viewer, marketplace);
  if (authority) return authority;
  throw forbidden(
    `You do not manage ${marketplace.name}.`,
    `If its repository is yours, prove that with \`plugport marketplace verify ${marketplace.name}\`.`,
  );
}

/** With no word from the operator, members see what took credentials only where the whole registry is private. */
const SIGHT_NEEDED: Record<Audience | "unset", number> = { everyone: 0, members: 1, unset: 2, operators: 3 };

/** The value for the placeholder in the conditions below. */
export function sightOf({ registry: { isPrivate }, viewer: { role } }: Context): { sight: number } {
  if (role === "anonymous") return { sight: isPrivate ? -1 : 0 };
  return { sight: role === "operator" ? 3 : isPrivate ? 2 : 1 };
}

export function seesPrivate(context: Context, { audience }: { audience: Audience | null }): boolean {
  return sightOf(context).sight >= SIGHT_NEEDED[audience ?? "unset"];
}

/** The least privileged reader who has that much sight. */
export function leastSighted(registry: Registry, needed: number): Context {
  const readers = (["anonymous", "member"] as const).map((role) => ({ registry, viewer: { ...ITSELF, role } }));
  return readers.find((reader) => sightOf(reader).sight >= needed) ?? { registry, viewer: ITSELF };
}

function sightNeeded(tookCredentials: SQL): SQL<number> {
  const cases = Object.entries(SIGHT_NEEDED).map(([audience, level]) => `when '${audience}' then ${level}`);
  const needed = sql`case coalesce(${marketplaces.audience}, 'unset') ${sql.raw(cases.join(" "))} end`;
  return sql`case when ${tookCredentials} then ${needed} else 0 end`;
}

const sight = sql.placeholder("sight");

export const marketplaceIsVisible: SQL = sql`(not ${marketplaces.removed} and ${sight} >= ${sightNeeded(sql`${marketplaces.private}`)})`;

export const releaseSightNeeded: SQL<number> = sightNeeded(sql`${marketplaces.private} or ${releases.credentialed}`);

/** Also true of a release that is no longer served. */
export const releaseIsInSight: SQL = sql`(${sight} >= ${releaseSightNeeded})`;

/** A public registry shows it to anyone. */
export const releaseIsPublic: SQL<boolean> = sql`(${releaseSightNeeded} = ${SIGHT_NEEDED.everyone})`.mapWith(Boolean);

export const releaseIsVisible: SQL = sql`(not ${marketplaces.removed} and not ${releases.retired} and ${releaseIsInSight})`;
