import type { GenericOAuthConfig } from "better-auth/plugins/generic-oauth";
import { userOfToken } from "../../sources/github/user.ts";
import { gitHubOf } from "../github/github-of.ts";
import type { Registry } from "../registry.ts";

/** GitHub is described here, since better-auth's own provider knows only github.com. */
export function gitHubProviders(registry: Registry): GenericOAuthConfig[] {
  const { signIn, url } = registry.github;
  if (!signIn) return [];
  return [
    {
      providerId: "github",
      ...signIn,
      authorizationUrl: `${url}/login/oauth/authorize`,
      tokenUrl: `${url}/login/oauth/access_token`,
      scopes: ["read:user", "user:email"],
      getUserInfo: ({ accessToken = "" }) => userOfToken(gitHubOf(registry), accessToken).catch(() => null),
    },
  ];
}

export function oidcProvider({ oidc }: Registry): (GenericOAuthConfig & { discoveryUrl: string }) | null {
  return (
    oidc && {
      providerId: "oidc",
      clientId: oidc.clientId,
      clientSecret: oidc.clientSecret,
      discoveryUrl: `${oidc.issuer}/.well-known/openid-configuration`,
      scopes: ["openid", "email", "profile"],
      requireIdTokenVerification: true,
      disableProviderLogout: true,
    }
  );
}
