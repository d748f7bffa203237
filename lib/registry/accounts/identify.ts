import { timingSafeEqual } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { tokens, users } from "../../../db/account-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { TOKEN_SCOPES } from "../../format/accounts.ts";
import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { remembered } from "../../format/remembered.ts";
import { ANONYMOUS, LOGIN_HINT, OPERATOR } from "../access.ts";
import type { Registry, Viewer } from "../registry.ts";
import { authOf } from "./auth.ts";

/** `noteUse` is for when the request has succeeded, since a refusal stores nothing. */
export interface Identified {
  viewer: Viewer;
  noteUse?: () => void;
}

const selectToken = prepared((connection) =>
  connection
    .select({ token: tokens, name: users.email, role: users.role })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(eq(tokens.hash, sql.placeholder("hash"))),
);

const operatorHashOf = remembered(({ operatorToken }: Registry) => Buffer.from(sha256(operatorToken)));

/**
 * A token that is not good is refused, where a session that has ended is only anonymous. `takesBasic` is for reads
 * alone, since a browser that was once given such a password sends it for any site.
 */
export async function identify(
  registry: Registry,
  header: (name: string) => string | null | undefined,
  takesBasic = false,
): Promise<Identified> {
  const authorization = header("authorization") ?? "";
  const token = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? (takesBasic ? basicToken(authorization) : undefined);
  if (token !== undefined) return byToken(registry, sha256(token.trim()));
  const cookie = header("cookie");
  if (!cookie?.includes("plugport-")) return { viewer: ANONYMOUS };
  const { user } = (await (await authOf(registry)).api.getSession({ headers: new Headers({ cookie }) })) ?? {};
  if (!user || user.suspended) return { viewer: ANONYMOUS };
  const scopes = TOKEN_SCOPES.filter((scope) => scope !== "admin" || user.role === "operator");
  return { viewer: { userId: user.id, name: user.email, role: user.role, scopes, by: "session" } };
}

/** The password, or the user's name if it stands alone. */
function basicToken(authorization: string): string | undefined {
  const pair = Buffer.from(/^Basic +(.*)$/i.exec(authorization)?.[1] ?? "", "base64").toString();
  const [user, ...password] = pair.split(":");
  return password.join(":") || user || undefined;
}

async function byToken(registry: Registry, hash: string): Promise<Identified> {
  const { db } = registry;
  if (timingSafeEqual(Buffer.from(hash), operatorHashOf(registry))) return { viewer: OPERATOR };
  const [row] = await selectToken(db.read).execute({ hash });
  if (!row) throw new PlugportError("unauthorized", "This registry does not know that token.", LOGIN_HINT);
  const { token, name, role } = row;
  const now = new Date().toISOString();
  if (token.expiresAt <= now)
    throw new PlugportError("unauthorized", `That token expired on ${token.expiresAt.slice(0, 10)}.`, LOGIN_HINT);
  const viewer: Viewer = { userId: token.userId, name, role, scopes: token.scopes, by: "token" };
  // Once a day, so that reading stays free of writes.
  if (token.lastUsedAt?.slice(0, 10) === now.slice(0, 10)) return { viewer };
  const noteUse = (): void =>
    void db
      .note(
        async (transaction) => await transaction.update(tokens).set({ lastUsedAt: now }).where(eq(tokens.id, token.id)),
      )
      .catch(console.error);
  return { viewer, noteUse };
}
