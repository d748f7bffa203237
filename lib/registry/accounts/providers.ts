import type { GenericOAuthConfig } from "better-auth/plugins/generic-oauth";
import { userOfToken } from "../../sources/github/user.ts";
import { gitHubOf } from "../github/github-of.ts";
import type { Registry } from "../registry.ts";

/** GitHub is described here, since better-auth's own provider knows only github.com. */
export function providersOf(registry: Registry): GenericOAuthConfig[] {
  const { github, oidc } = registry;
  const providers: GenericOAuthConfig[] = [];
  if (github.signIn)
    providers.push({
      providerId: "github",
      ...github.signIn,
      authorizationUrl: `${github.url}/login/oauth/authorize`,
      tokenUrl: `${github.url}/login/oauth/access_token`,
      scopes: ["read:user", "user:email"],
      getUserInfo: ({ accessToken = "" }) => userOfToken(gitHubOf(registry), accessToken).catch(() => null),
    });
  if (oidc)
    providers.push({
      providerId: "oidc",
      clientId: oidc.clientId,
      clientSecret: oidc.clientSecret,
      discoveryUrl: `${oidc.issuer}/.well-known/openid-configuration`,
      scopes: ["openid", "email", "profile"],
      requireIdTokenVerification: true,
      disableProviderLogout: true,
    });
  return providers;
}
