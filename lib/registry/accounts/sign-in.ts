// Each of these returns the cookies that the browser must be given.
import { eq } from "drizzle-orm";
import { logins } from "../../../db/account-schema.ts";
import type { Provider } from "../../format/accounts.ts";
import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { requireSession } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context, Registry } from "../registry.ts";
import { authFor, authOf } from "./auth.ts";
import type { Auth } from "./create-auth.ts";
import { roleFor } from "./invitations.ts";
import { signInRefusal } from "./rules.ts";

export type Cookies = string[];

interface Login {
  email: string;
  password: string;
}

const returnHeaders = true;

export async function signUp(
  { registry }: Context,
  { invitation, ...login }: Login & { name: string; invitation?: string },
): Promise<Cookies> {
  const invitationHash = invitation ? sha256(invitation) : null;
  // Checked ahead too, so that a stranger can neither make us hash nor learn which addresses have accounts.
  await roleFor(registry, registry.db.read, { method: "password", invitation: invitationHash });
  const body = { ...login, invitationHash };
  return cookiesOf(await withAuth(authOf(registry), ({ api }) => api.signUpEmail({ body, returnHeaders })));
}

export async function signIn({ registry }: Context, body: Login): Promise<Cookies> {
  return cookiesOf(await withAuth(authOf(registry), ({ api }) => api.signInEmail({ body, returnHeaders })));
}

export async function signOut({ registry }: Context, headers: Headers): Promise<Cookies> {
  return cookiesOf(await withAuth(authOf(registry), ({ api }) => api.signOut({ headers, returnHeaders })));
}

/** Where the browser must go. For someone who is signed in, it adds the provider to their account. */
export async function startSignIn(
  { registry, viewer }: Context,
  { provider, next, invitation }: { provider: Provider; next: string; invitation?: string },
  headers: Headers,
): Promise<{ url: string; cookies: Cookies }> {
  if (!signInProviders(registry).some(({ id }) => id === provider))
    throw new PlugportError(
      "provider-not-found",
      `This registry has no sign-in with ${provider}.`,
      "Ask the operator.",
    );
  const invitationHash = invitation ? sha256(invitation) : null;
  if (invitationHash) await roleFor(registry, registry.db.read, { method: provider, invitation: invitationHash });
  const isLink = viewer.by === "session";
  const body = {
    provider,
    callbackURL: next,
    errorCallbackURL: isLink ? "/account" : `/sign-in?next=${encodeURIComponent(next)}`,
    disableRedirect: true,
  };
  const answer = await withAuth<{ headers: Headers; response: { url?: string } }>(
    authFor(registry, provider),
    ({ api }) =>
      isLink
        ? api.linkSocialAccount({ body, headers, returnHeaders })
        : api.signInSocial({ body: { ...body, additionalData: { invitationHash } }, headers, returnHeaders }),
  );
  return { url: answer.response.url ?? "", cookies: cookiesOf(answer) };
}

/** Where a provider sends the browser back to. */
export async function finishSignIn({ registry }: Context, provider: Provider, request: Request): Promise<Response> {
  return (await authFor(registry, provider)).handler(request);
}

/** Ends the user's other sessions. */
export async function changePassword(
  { registry, viewer }: Context,
  body: { currentPassword: string; newPassword: string },
  headers: Headers,
): Promise<Cookies> {
  requireSession(viewer);
  return withAuth(authOf(registry), ({ api, together }) =>
    together(async (transaction) => {
      await audit(transaction, viewer, "user.password", viewer.name);
      return cookiesOf(
        await api.changePassword({ body: { ...body, revokeOtherSessions: true }, headers, returnHeaders }),
      );
    }),
  );
}

/** Ends all of the user's sessions and tokens. */
export async function resetPassword(
  { registry }: Context,
  body: { token: string; newPassword: string },
): Promise<void> {
  await withAuth(authOf(registry), ({ api, together }) => together(() => api.resetPassword({ body })));
}

export function signInProviders({ github, oidc }: Registry): { id: Provider; name: string }[] {
  return [
    ...(github.signIn ? [{ id: "github", name: "GitHub" } as const] : []),
    ...(oidc ? [{ id: "oidc", name: oidc.name } as const] : []),
  ];
}

/** `credential` stands for a password. */
export async function listLogins({ registry, viewer }: Context): Promise<string[]> {
  const isOwn = eq(logins.userId, requireSession(viewer));
  return (await registry.db.read.select({ id: logins.providerId }).from(logins).where(isOwn)).map(({ id }) => id);
}

async function withAuth<T>(auth: Promise<Auth>, call: (auth: Auth) => Promise<T>): Promise<T> {
  try {
    return await call(await auth);
  } catch (error) {
    const code = JsonNode.of(error, "").get("body").get("code").text;
    throw code === null ? error : signInRefusal(code);
  }
}

function cookiesOf({ headers }: { headers: Headers }): Cookies {
  return headers.getSetCookie();
}
