import type { Provider } from "../../format/accounts.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Registry } from "../registry.ts";
import type { Auth } from "./create-auth.ts";
import { gitHubProviders, oidcProvider } from "./providers.ts";

const DISCOVERY_MS = 5000;

const instances = new WeakMap<Registry, Promise<Auth>>();
const withOidc = new WeakMap<Registry, Auth>();

/** Loaded on demand, since it is large and many registries only ever see tokens. */
export function authOf(registry: Registry): Promise<Auth> {
  const auth =
    instances.get(registry) ??
    import("./create-auth.ts").then(({ createAuth }) => createAuth(registry, gitHubProviders(registry)));
  instances.set(registry, auth);
  return auth;
}

/** better-auth waits for an OpenID provider before it does anything, without limit, so that has an instance of its own. */
export async function authFor(registry: Registry, provider: Provider): Promise<Auth> {
  const oidc = provider === "oidc" ? oidcProvider(registry) : null;
  if (!oidc) return authOf(registry);
  const known = withOidc.get(registry);
  if (known) return known;
  const answer = await fetch(oidc.discoveryUrl, { signal: AbortSignal.timeout(DISCOVERY_MS) }).catch(() => null);
  await answer?.body?.cancel();
  if (!answer?.ok)
    throw new PlugportError(
      "provider-unreachable",
      "The sign-in provider gives no answer.",
      "Try again, or ask the operator to check PLUGPORT_OIDC_ISSUER.",
    );
  const auth = (await import("./create-auth.ts")).createAuth(registry, [oidc]);
  withOidc.set(registry, auth);
  return auth;
}
