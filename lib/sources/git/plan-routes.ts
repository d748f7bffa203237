import { PlugportError } from "../../format/errors.ts";
import { formatSource, githubHttpsUrl, type GitSource } from "../../format/source.ts";
import { hideLogin } from "../../format/text.ts";
import {
  forbiddenHost,
  isNamedHost,
  isUnderOwner,
  locationOf,
  mayLogIn,
  type SourcePolicy,
} from "../policy/source-policy.ts";
import { anonymousEnvironment, userEnvironment, withSettings, type Environment } from "./environment.ts";
import type { GitSettings } from "./settings.ts";

/** One way to a repository. */
export interface GitRoute {
  /** As git is given it. */
  url: string;
  /** Where git then goes, which is this machine's business and must not be shown. */
  destination: string;
  env: Environment;
  credentialed: boolean;
  /** What fetches by this route may share a cache with. */
  audience: unknown;
  /** Checks each of git's connections. */
  policy: SourcePolicy | null;
  httpSettings: string;
}

const ON_DISK = /^(file:|\/)/;
const HTTP = /^https?:/;

/** The route with no credentials, if there is one, then the route with them, if the policy allows it. */
export async function planRoutes(
  source: GitSource,
  settings: GitSettings,
  policy: SourcePolicy | null,
): Promise<[GitRoute, GitRoute?]> {
  if (policy) checkEntryUrl(source);
  // Entries are often written with the address that their author pushes to.
  const overHttps = githubHttpsUrl(source.url) ?? (policy && httpsTwin(source.url));
  const rewrites = [source.url, ...(overHttps ? [overHttps] : [])].map((url) => ({
    given: url,
    ...settings.rewrite(url),
  }));
  const mirror = rewrites.find(({ url }) => ON_DISK.test(url));
  const common = { credentialed: false, audience: "named", policy: null, httpSettings: "" };
  if (mirror) return [{ ...common, url: mirror.given, destination: mirror.url, env: userEnvironment() }];

  // A host that the operator's own configuration leads to is one that the operator named.
  const bases = rewrites.flatMap(({ base }) => locationOf(base) ?? []);
  const widened = policy && { ...policy, hosts: [...policy.hosts, ...bases.map((at) => `${at.hostname}:${at.port}`)] };
  const isNamed = (url: string): boolean => {
    const location = locationOf(url);
    return !widened || (location !== null && isNamedHost(widened, location));
  };
  const routeTo = async (url: string, destination: string): Promise<Omit<GitRoute, "env">> => ({
    ...common,
    url,
    destination,
    audience: isNamed(destination) ? "named" : "public",
    policy: HTTP.test(destination) ? widened : null,
    httpSettings: HTTP.test(destination) ? await settings.http(destination) : "",
  });

  const routes: GitRoute[] = [];
  const open = [...rewrites.map(({ url }) => hideLogin(url)), ...rewrites.map(({ given }) => given)].find(
    (url) => HTTP.test(url) || (url.startsWith("git:") && isNamed(url)),
  );
  if (open) {
    const route = await routeTo(open, open);
    routes.push({ ...route, env: anonymousEnvironment(route.httpSettings) });
  }
  if (!policy || mayLogIn(policy, source)) {
    const lent = policy?.login;
    const isLent = lent && source.url.startsWith(lent.protocol) && isUnderOwner([lent.owner], source.url);
    const login = isLent ? lent.login : source.login;
    const route = await routeTo(source.url, hideLogin(settings.rewrite(source.url).url));
    // git would offer its logins wherever a redirect leads, and that may be to another owner.
    const env = withSettings(userEnvironment(login), policy ? [["http.followRedirects", "false"]] : []);
    // Only https and http pass the gate, so any other protocol needs a host that the operator named.
    if (route.policy || isNamed(route.destination) || isUsualSsh(route.destination, source.url))
      routes.push({ ...route, env, credentialed: true, audience: login ?? "user" });
  }
  if (routes[0]) return [routes[0], routes[1]];
  const location = locationOf(source.url) ?? { protocol: "", hostname: source.url, port: 0 };
  throw forbiddenHost(policy, location, "it is not reached over https");
}

/** ssh to the host of an owner that the operator named. */
function isUsualSsh(destination: string, url: string): boolean {
  return destination === hideLogin(url) && /^(ssh:\/\/[^/:]*\/|[^/:]*:(?!\/\/))/.test(url);
}

function httpsTwin(url: string): string | null {
  const location = locationOf(url);
  return location && !HTTP.test(url) ? `https://${location.hostname}${location.path}` : null;
}

/** Servers differ on what these mean, so they could lead out of an owner's folder or out of a mirror. */
function checkEntryUrl(source: GitSource): void {
  if (ON_DISK.test(source.url) || /(^|[/:])\.\.(\/|$)|%(2e|2f|5c|25)|[\\;]/i.test(source.url)) {
    throw new PlugportError(
      "source-forbidden",
      `An entry may not point to ${formatSource(source)}.`,
      "Give the repository's plain https address.",
    );
  }
}
