// What a marketplace's entries may make this machine fetch, and with whose credentials. The entries are a stranger's
// input. Sources that the operator or a user types have no policy.
import ipaddr from "ipaddr.js";
import { PlugportError } from "../../format/errors.ts";
import { githubHttpsUrl, type GitSource, type RemoteSource, type Source } from "../../format/source.ts";
import { quote } from "../../format/text.ts";

export interface SourcePolicy {
  /** `host`, `host:port` or `*.domain`. These may be private, and need not speak https. */
  hosts: string[];
  /** `host/owner`, `host/owner/repository`, `npm:@scope`, `npm:name` or `npm:*`. These may be sent credentials. */
  owners: string[];
  /** The login that the operator gave with the marketplace's address, and the owner that it is for. */
  login?: { protocol: string; owner: string; login: GitSource["login"] };
  /** For a marketplace that the operator did not name. */
  isStrangers?: true;
  /** Every address of a host name. */
  lookup(hostname: string): Promise<string[]>;
}

export interface Endpoint {
  protocol: string;
  hostname: string;
  port: number;
}

const DEFAULT_PORTS: Record<string, number> = { "https:": 443, "http:": 80, "ssh:": 22, "git:": 9418 };

/** Adds what the operator named by adding this marketplace: its host, and its owner if it took a login itself. */
export function policyFor(base: SourcePolicy, marketplace: Source, isPrivate: boolean): SourcePolicy {
  const location = marketplace.kind === "git" ? locationOf(marketplace.url) : null;
  if (!location || marketplace.kind !== "git") return base;
  const hosts = [...base.hosts, `${location.hostname}:${location.port}`, `${location.hostname}:443`];
  if (!isPrivate) return { ...base, hosts };
  const login = { protocol: location.protocol, owner: ownerOf(marketplace.url) ?? "", login: marketplace.login };
  return { ...base, hosts, owners: [...base.owners, login.owner], login };
}

/** For a publisher's marketplace and its entries alike: no credentials, and no host of its own choosing. */
export function strangersPolicy(base: SourcePolicy, hosts: string[]): SourcePolicy {
  return { ...base, hosts, owners: [], isStrangers: true };
}

/** As `host/owner`. With no folder above the repository, that would be everyone on the host, so it is the repository. */
export function ownerOf(url: string): string | null {
  const names = locationOf(url)?.names;
  return names ? (names.length > 2 ? names.slice(0, -1) : names).join("/") : null;
}

export function isNamedHost({ hosts, owners }: SourcePolicy, { hostname, port }: Endpoint): boolean {
  const ownersHosts = owners.filter((owner) => !owner.startsWith("npm:")).map((owner) => owner.split("/")[0] ?? "");
  const withPorts = ownersHosts.map((host) => (/:\d+$/.test(host) ? host : `${host}:443`));
  return [...hosts, ...withPorts].some((pattern) =>
    [hostname, `${hostname}:${port}`].some((host) =>
      pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern,
    ),
  );
}

export function isUnderOwner(owners: string[], url: string): boolean {
  const path = `${locationOf(url)?.names.join("/")}/`;
  return owners.some((owner) => path.startsWith(`${owner}/`));
}

export function mayLogIn({ owners }: SourcePolicy, source: RemoteSource): boolean {
  if (source.kind === "git") return isUnderOwner(owners, source.url);
  return ["*", source.name, source.name.split("/")[0]].some((owner) => owners.includes(`npm:${owner}`.toLowerCase()));
}

/** The addresses that a connection may go to. Throws if the policy forbids it. */
export async function allowedAddresses(policy: SourcePolicy, endpoint: Endpoint): Promise<string[]> {
  const name = endpoint.hostname.replace(/^\[|\]$/g, "");
  const isNamed = isNamedHost(policy, endpoint);
  if (!isNamed && endpoint.protocol !== "https:") throw forbiddenHost(policy, endpoint, "it is not reached over https");
  const addresses = ipaddr.isValid(name) ? [name] : await policy.lookup(name);
  if (!isNamed && !addresses.every(isPublic)) throw forbiddenHost(policy, endpoint, "it is not a public address");
  return addresses;
}

export function forbiddenHost(
  policy: SourcePolicy | null,
  { protocol, hostname, port }: Endpoint,
  reason: string,
): PlugportError {
  const host = DEFAULT_PORTS[protocol] === port ? hostname : `${hostname}:${port}`;
  return new PlugportError(
    "source-forbidden",
    `An entry may not reach ${quote(host)}: ${reason}.`,
    `Point it to a public https address, or ask the operator to add the host to PLUGPORT_${policy?.isStrangers ? "PUBLISH" : "ALLOW"}_HOSTS.`,
  );
}

/** Where a git address leads. `names` are its host and the parts of its path, in lower case and with no `.git`. */
export function locationOf(address: string): (Endpoint & { path: string; names: string[] }) | null {
  const url = URL.parse(githubHttpsUrl(address) ?? address.replace(/^(?:[\w.-]+@)?([\w.-]+):(?!\/\/)\/?/, "ssh://$1/"));
  const usual = url && DEFAULT_PORTS[url.protocol];
  if (!url || !usual) return null;
  const hostname = url.hostname.toLowerCase();
  // One forge answers over ssh and https on different ports, and its owners are the same on both.
  const host = url.protocol === "ssh:" ? hostname : url.host.toLowerCase();
  const names = `${host}${url.pathname.toLowerCase().replace(/\/?(\.git)?\/?$/, "")}`.split("/");
  return { protocol: url.protocol, hostname, port: Number(url.port) || usual, path: url.pathname, names };
}

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  // Outside 2000::/3 are, among others, the old forms that embed an IPv4 address.
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || (parsed.toByteArray()[0] ?? 0) >> 5 === 1);
}
