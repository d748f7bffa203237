import npmConf from "@pnpm/npm-conf";
import { getProxyForUrl } from "proxy-from-env";
import registryAuthToken from "registry-auth-token";
import type { NpmSource } from "../../format/source.ts";
import { withoutOwnSecrets } from "../own-secrets.ts";
import { isNamedHost, locationOf, mayLogIn, type SourcePolicy } from "../policy/source-policy.ts";

/** One way to a package's registry, by this machine's npm configuration. */
export interface NpmRoute {
  /** Ends in a slash, and holds no login. */
  registry: string;
  authorization: string | null;
  /** What fetches by this route may share a cache with. */
  audience: string;
  policy: SourcePolicy | null;
  ca: string[] | undefined;
  proxyFor(url: string): string;
}

type Routes = [NpmRoute, NpmRoute | undefined];

/** The route with no token, then the route with one, if there is one and the policy allows it. */
export function planRoutes(source: NpmSource, policy: SourcePolicy | null, skipsLocalNpmrc = false): Routes {
  return withoutOwnSecrets(() => routesByConfiguration(source, policy, skipsLocalNpmrc));
}

function routesByConfiguration(source: NpmSource, policy: SourcePolicy | null, skipsLocalNpmrc: boolean): Routes {
  const { config } = npmConf({ global: skipsLocalNpmrc });
  const npmrc = new Proxy({ registry: "" }, { get: (_, key) => config.get(String(key)) });
  const texts = (key: string): string[] => [config.get(key)].flat().filter((value) => typeof value === "string");
  const registryOf = (scope: string): URL =>
    new URL((texts(`${scope}:registry`)[0] ?? texts("registry")[0] ?? "").replace(/\/?$/, "/"));
  const configured = registryOf(source.name.startsWith("@") ? (source.name.split("/")[0] ?? "") : "");
  const registry = source.registry ?? withoutLogin(configured);
  const isConfigured = registry === withoutLogin(configured);
  const isNamed = !policy || (isConfigured && mayLogIn(policy, source));

  // The usual registry is often a private mirror of the public one. One that is set for a scope holds private packages.
  const isOperators = isConfigured && (isNamed || registry === withoutLogin(registryOf("")));
  const location = locationOf(registry);
  const own = isOperators && location ? [`${location.hostname}:${location.port}`] : [];
  const widened = policy && { ...policy, hosts: [...policy.hosts, ...own] };
  const unproxied = texts("noproxy").flatMap((list) => list.split(/[\s,]+/).filter(Boolean));
  const route: NpmRoute = {
    registry,
    authorization: null,
    audience: !widened || (location && isNamedHost(widened, location)) ? "named" : "public",
    policy: widened,
    ca: texts("ca").length > 0 ? texts("ca") : undefined,
    proxyFor(url) {
      const host = `.${new URL(url).hostname}`;
      if (unproxied.some((domain) => host.endsWith(domain.replace(/^\.?/, ".")))) return "";
      return texts("https-proxy")[0] ?? texts("proxy")[0] ?? getProxyForUrl(url);
    },
  };
  // A login with no address beside it in the configuration belongs to the configured registry alone.
  const authorization = isNamed && isConfigured ? authorizationFor(configured, npmrc) : null;
  return [route, authorization ? { ...route, authorization, audience: authorization } : undefined];
}

function authorizationFor(registry: URL, npmrc: { registry: string }): string | null {
  const { username, password } = registry;
  if (username) return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}`;
  const found = registryAuthToken(registry.href, { recursive: true, npmrc });
  return found ? `${found.type} ${found.token}` : null;
}

function withoutLogin({ origin, pathname }: URL): string {
  return origin + pathname;
}
