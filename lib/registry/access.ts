import { timingSafeEqual } from "node:crypto";
import { sql, type SQL } from "drizzle-orm";
import { marketplaces, releases } from "../../db/schema.ts";
import { sha256 } from "../format/digest.ts";
import { PlugportError } from "../format/errors.ts";
import type { Viewer } from "./registry.ts";

export const ANONYMOUS: Viewer = { role: "anonymous" };
export const OPERATOR: Viewer = { role: "operator" };

const TOKEN_HINT =
  "Send the operator's token as `Authorization: Bearer TOKEN`. For the command line, set PLUGPORT_REGISTRY and PLUGPORT_TOKEN.";

/** Who an Authorization header stands for. Null for a token that is not known. */
export function identify(authorization: string | null | undefined, operatorToken: string): Viewer | null {
  const token = /^Bearer +(.*)$/i.exec(authorization ?? "")?.[1];
  if (token === undefined) return ANONYMOUS;
  return timingSafeEqual(Buffer.from(sha256(token.trim())), Buffer.from(sha256(operatorToken))) ? OPERATOR : null;
}

export function unknownToken(): PlugportError {
  return new PlugportError("unauthorized", "This registry does not know that token.", TOKEN_HINT);
}

export function requireOperator(viewer: Viewer): void {
  if (viewer.role !== "operator")
    throw new PlugportError("unauthorized", "Only the registry's operator may do this.", TOKEN_HINT);
}

/** The values for the placeholder in the two conditions below. */
export function sightOf(viewer: Viewer): { seesPrivate: number } {
  return { seesPrivate: Number(viewer.role === "operator") };
}

const seesPrivate = sql`${sql.placeholder("seesPrivate")} = 1`;

export const marketplaceIsVisible: SQL = sql`(not ${marketplaces.removed} and (not ${marketplaces.private} or ${seesPrivate}))`;

export const releaseIsVisible: SQL = sql`(${marketplaceIsVisible} and not ${releases.retired} and (not ${releases.credentialed} or ${seesPrivate}))`;
