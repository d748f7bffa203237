// The settings of accounts, GitHub and quotas.
import { SIGN_IN_METHODS, type SignInMethod } from "../format/accounts.ts";
import { PlugportError } from "../format/errors.ts";
import type { OAuthClient, Settings } from "../registry/registry.ts";
import { address, flag, invalid, number, variable, words } from "./variables.ts";

const GITHUB = "https://github.com";

export function readAccountSettings(): Pick<Settings, "isPrivate" | "signUp" | "github" | "oidc" | "quotas"> {
  const isPrivate = flag("PLUGPORT_PRIVATE");
  const [github, oidc] = [readGitHub(), readOidc()];
  const signUp = readSignUp({ password: true, github: github.signIn !== null, oidc: oidc !== null });
  const forAnyone = signUp.find((method) => method === "password" || (method === "github" && github.url === GITHUB));
  if (isPrivate && forAnyone)
    throw new PlugportError(
      "invalid-config",
      `PLUGPORT_SIGN_UP lets anyone make an account with ${forAnyone}, so PLUGPORT_PRIVATE would keep nobody out.`,
      "Invite people, or open sign-up only to your own provider: oidc, or github on an Enterprise server.",
    );
  const quotas = {
    marketplaces: number("PLUGPORT_QUOTA_MARKETPLACES", 20, "Give a number of marketplaces."),
    bytes: number("PLUGPORT_QUOTA_MIB", 1024, "Give a number of MiB.") * 2 ** 20,
  };
  return { isPrivate, signUp, github, oidc, quotas };
}

function readGitHub(): Settings["github"] {
  const url = address("PLUGPORT_GITHUB_URL")?.replace(/\/api\/v3$/, "") ?? GITHUB;
  const usual = /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(url) ? url.replace("//", "//api.") : `${url}/api/v3`;
  const isOff = variable("PLUGPORT_GITHUB_API_URL")?.toLowerCase() === "off";
  const signIn = readClient("PLUGPORT_GITHUB");
  if (isOff && signIn) throw invalid("PLUGPORT_GITHUB_API_URL", "off", "Signing in with GitHub needs its API.");
  return {
    url,
    apiUrl: isOff ? null : (address("PLUGPORT_GITHUB_API_URL") ?? usual),
    token: variable("PLUGPORT_GITHUB_TOKEN"),
    webhookSecret: variable("PLUGPORT_GITHUB_WEBHOOK_SECRET"),
    signIn,
  };
}

function readOidc(): Settings["oidc"] {
  const issuer = address("PLUGPORT_OIDC_ISSUER")?.replace(/\/\.well-known\/openid-configuration$/, "");
  const client = readClient("PLUGPORT_OIDC");
  if (client && issuer) return { ...client, issuer, name: variable("PLUGPORT_OIDC_NAME") ?? "single sign-on" };
  if (client ?? issuer) throw missing(client ? "PLUGPORT_OIDC_ISSUER" : "PLUGPORT_OIDC_CLIENT_ID");
  return null;
}

function readClient(prefix: string): OAuthClient | null {
  const [clientId, clientSecret] = [variable(`${prefix}_CLIENT_ID`), variable(`${prefix}_CLIENT_SECRET`)];
  if (clientId && clientSecret) return { clientId, clientSecret };
  if (clientId ?? clientSecret) throw missing(`${prefix}_CLIENT_${clientId ? "SECRET" : "ID"}`);
  return null;
}

function readSignUp(available: Record<SignInMethod, boolean>): SignInMethod[] {
  const methods = SIGN_IN_METHODS.filter((method) => available[method]);
  return words("PLUGPORT_SIGN_UP").flatMap((word) => {
    const chosen = methods.filter((method) => word === method || word === "open");
    if (chosen.length > 0 || word === "invite") return chosen;
    throw invalid(
      "PLUGPORT_SIGN_UP",
      word,
      `Write invite, open, or some of the ways that are set up: ${methods.join(", ")}.`,
    );
  });
}

function missing(name: string): PlugportError {
  return new PlugportError(
    "invalid-config",
    `${name} is not set.`,
    "Set it too, or unset the others of that provider.",
  );
}
