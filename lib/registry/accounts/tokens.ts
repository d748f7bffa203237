import { and, count, desc, eq } from "drizzle-orm";
import { tokens } from "../../../db/account-schema.ts";
import { TOKEN_SCOPES, type Token, type TokenScope } from "../../format/accounts.ts";
import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { requireScope, requireSession } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context } from "../registry.ts";
import { daysFromNow, newSecret } from "./secrets.ts";

const MOST_TOKENS = 50;
const { id, name, scopes, createdAt, expiresAt, lastUsedAt } = tokens;
const TOKEN = { id, name, scopes, createdAt, expiresAt, lastUsedAt };

/** Only its hash is kept, so this is the one time that the token can be seen. */
export async function createToken(
  { registry, viewer }: Context,
  input: { name: string; scopes: TokenScope[]; days: number },
): Promise<Token & { token: string }> {
  const userId = requireSession(viewer);
  for (const scope of input.scopes) requireScope(viewer, scope);
  const token = newSecret("pp");
  const values = {
    userId,
    hash: sha256(token),
    name: input.name,
    scopes: TOKEN_SCOPES.filter((scope) => scope === "read" || input.scopes.includes(scope)),
    createdAt: new Date().toISOString(),
    expiresAt: daysFromNow(input.days),
  };
  return registry.db.write(async (transaction) => {
    const [held] = await transaction.select({ count: count() }).from(tokens).where(eq(tokens.userId, userId));
    if ((held?.count ?? 0) >= MOST_TOKENS)
      throw new PlugportError("quota-exceeded", `An account may have ${MOST_TOKENS} tokens.`, "Delete one first.");
    const [row] = await transaction.insert(tokens).values(values).returning(TOKEN);
    if (!row) throw new Error("The token was not stored");
    await audit(transaction, viewer, "token.create", row.name, row.scopes.join(", "));
    return { ...row, token };
  });
}

export async function listTokens({ registry, viewer }: Context): Promise<Token[]> {
  const isOwn = eq(tokens.userId, requireSession(viewer));
  return await registry.db.read.select(TOKEN).from(tokens).where(isOwn).orderBy(desc(id));
}

export async function deleteToken({ registry, viewer }: Context, tokenId: number): Promise<Token> {
  const isOwn = and(eq(tokens.userId, requireSession(viewer)), eq(id, tokenId));
  return registry.db.write(async (transaction) => {
    const [row] = await transaction.delete(tokens).where(isOwn).returning(TOKEN);
    if (!row) throw new PlugportError("token-not-found", `You have no token ${tokenId}.`, "See the page /account.");
    await audit(transaction, viewer, "token.delete", row.name);
    return row;
  });
}
