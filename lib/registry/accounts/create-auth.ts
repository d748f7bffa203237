// better-auth does all that concerns passwords, sessions and OAuth. None of its routes is exposed but the callback.
import { APIError, getOAuthState } from "better-auth/api";
import { betterAuth } from "better-auth/minimal";
import { genericOAuth, type GenericOAuthConfig } from "better-auth/plugins/generic-oauth";
import { eq } from "drizzle-orm";
import { logins, tokens, users } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { PROVIDERS } from "../../format/accounts.ts";
import { isPlugportError } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Registry } from "../registry.ts";
import { authDatabase } from "./auth-database.ts";
import { admit } from "./invitations.ts";
import { CALLBACK_BASE, cookiePrefix, PASSWORD_LENGTH, RESET_HOURS } from "./rules.ts";

const SESSION_SECONDS = 30 * 24 * 60 * 60;

export type Auth = ReturnType<typeof createAuth>;

// oxlint-disable-next-line typescript/explicit-function-return-type -- better-auth derives its type from the options
export function createAuth(registry: Registry, providers: GenericOAuthConfig[]) {
  const { adapter, together } = authDatabase(registry.db, auditFurtherLogin);
  /** By user id. There is no mail to send, so the operator hands a reset link over. */
  const resetTokens = new Map<string, string>();

  const auth = betterAuth({
    appName: "Plugport",
    baseURL: new URL(registry.url).origin,
    basePath: CALLBACK_BASE,
    secret: registry.secret,
    database: adapter,
    telemetry: { enabled: false },
    // Its details can hold a provider's answer, tokens included.
    logger: { level: "error", log: (_, message) => console.error(`Sign-in: ${message}`) },
    rateLimit: { enabled: false },
    onAPIError: { errorURL: "/sign-in" },
    advanced: {
      cookiePrefix: cookiePrefix(registry),
      useSecureCookies: registry.url.startsWith("https:"),
      ipAddress: { disableIpTracking: true },
    },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    verification: { storeIdentifier: "hashed" },
    emailAndPassword: {
      enabled: true,
      minPasswordLength: PASSWORD_LENGTH.least,
      maxPasswordLength: PASSWORD_LENGTH.most,
      resetPasswordTokenExpiresIn: RESET_HOURS * 60 * 60,
      revokeSessionsOnPasswordReset: true,
      sendResetPassword: ({ user, token }) => Promise.resolve(void resetTokens.set(user.id, token)),
      onPasswordReset: ({ user }) =>
        together(async (transaction) => {
          // Whoever had the account may have made some.
          await transaction.delete(tokens).where(eq(tokens.userId, user.id));
          await audit(transaction, { name: user.email }, "user.password", user.email, "by a link");
        }),
    },
    user: {
      additionalFields: {
        role: { type: ["member", "operator"], input: false, defaultValue: "member" },
        suspended: { type: "boolean", input: false, defaultValue: false },
      },
    },
    account: {
      encryptOAuthTokens: true,
      // Nobody has confirmed a typed email address, so it must never lead a provider's user into that account.
      accountLinking: { disableImplicitLinking: true, allowDifferentEmails: true, trustedProviders: [...PROVIDERS] },
    },
    databaseHooks: {
      user: {
        create: {
          async before(user, call) {
            const provider = PROVIDERS.find((each) => each === call?.params?.id);
            const given: unknown = provider ? await getOAuthState() : call?.body;
            const invitation = JsonNode.of(given, "").get("invitationHash").text;
            const role = await together((transaction) =>
              admit(registry, transaction, { email: user.email, method: provider ?? "password", invitation }),
            ).catch((error: unknown) => {
              throw isPlugportError(error) ? new APIError("FORBIDDEN", { code: error.code }) : error;
            });
            return { data: { ...user, role } };
          },
        },
      },
      session: {
        create: {
          async before({ userId }) {
            if ((await userOf(registry.db.read, userId))?.suspended)
              throw new APIError("FORBIDDEN", { code: "suspended" });
          },
        },
      },
    },
    plugins: [genericOAuth({ config: providers })],
  });
  return { api: auth.api, handler: auth.handler, together, resetTokens };
}

async function auditFurtherLogin(transaction: Connection, userId: string, provider: string): Promise<void> {
  const [earlier] = await transaction.select({ id: logins.id }).from(logins).where(eq(logins.userId, userId));
  const email = earlier && (await userOf(transaction, userId))?.email;
  if (email) await audit(transaction, { name: email }, "user.connect", email, provider);
}

async function userOf(connection: Connection, id: string): Promise<typeof users.$inferSelect | undefined> {
  return (await connection.select().from(users).where(eq(users.id, id)))[0];
}
