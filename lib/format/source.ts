import { posix } from "node:path";
import { PlugportError } from "./errors.ts";
import { hideLogin, quote } from "./text.ts";
import { normalizePath } from "./tree/paths.ts";
import { exactVersion } from "./version.ts";

export interface GitSource {
  kind: "git";
  /** Holds no secret: an http(s) login is moved to `login`. */
  url: string;
  ref: string | null;
  /** A folder in the repository, or "" for its root. */
  folder: string;
  login: { username: string; password: string } | null;
}

export interface NpmSource {
  kind: "npm";
  name: string;
  /** One exact version, or null for the latest. */
  ref: string | null;
  folder: "";
  /** Null for the one that npm's configuration names. */
  registry: string | null;
}

export type RemoteSource = GitSource | NpmSource;

export type Source = { kind: "builtin" } | { kind: "folder"; path: string } | RemoteSource;

const FORMS = "Give a folder, owner/repo, a clone URL, github:owner/repo@ref, git+URL@ref or git-subdir+URL@ref:dir.";
const LONGEST_ADDRESS = 2000;
const NPM = /^npm:(@?[^@?]*)(?:@([^?]*))?(?:\?registry=(.*))?$/i;
const PACKAGE_NAME = /^(?=.{1,214}$)(@[A-Za-z0-9][\w.~-]*\/)?[A-Za-z0-9][\w.~-]*$/;
const GITHUB_SHORTHAND = /^([A-Za-z0-9][\w-]*\/[\w.-]+?)(?:\.git)?\/?(?:[@#](.*))?$/;
const GITHUB_PAGE =
  /^https:\/\/(?:www\.)?github\.com\/([\w-]+\/[\w.-]+?)(?:\.git)?\/(?:tree|blob)\/([^/?#]+)\/?([^?#]*)/i;
/** Ends where the path begins, so that a user's `@` and a port's `:` are never taken for separators. */
const AUTHORITY = /^(?:(?:https?|ssh|git|file):\/\/[^/]*(?=\/)|\w[\w.-]*@\w[\w.-]*:)/i;
const PROTOCOL_OR_SCP = /^([a-z+-]+:\/\/|\w[\w.-]*@\w[\w.-]*:)/i;

/** Reads the source grammar, and the addresses that people paste. Folders must be absolute. */
export function parseSource(input: string): Source {
  const text = input.trim();
  if (/\p{Cc}/u.test(text)) refuse(text, "it holds a control character");
  if (text.length > 2 * LONGEST_ADDRESS) refuse(text, `it is longer than ${LONGEST_ADDRESS} characters`);
  if (text.toLowerCase() === "builtin:") return { kind: "builtin" };
  if (text.startsWith("/")) return { kind: "folder", path: posix.resolve(text) };
  if (/^[.~]/.test(text))
    refuse(text, "the folder is relative", "Give the folder's absolute path on the registry's machine.");
  const [, name, version = null, registry = null] = NPM.exec(text) ?? [];
  if (name !== undefined) return npmSource(name, version, registry);

  const [, prefix = "", rest = ""] = /^(github:|git\+|git-subdir\+)?(.*)$/is.exec(text) ?? [];
  const address = splitAddress(prefix.toLowerCase(), prefix ? rest : withoutBrowserHabits(rest));
  return gitSource(address ?? refuse(text, "its form is not known"), text);
}

/** Checks the parts of a git source, however they were written down. */
export function gitSource({ url, ref, folder }: Address, shownAs = url): GitSource {
  if (url.length + (ref?.length ?? 0) > LONGEST_ADDRESS)
    refuse(shownAs, `it is longer than ${LONGEST_ADDRESS} characters`);
  if (ref !== null && !isRef(ref)) refuse(shownAs, `${quote(ref)} cannot name a branch, tag or commit`);
  return {
    kind: "git",
    ...(splitLogin(url) ?? refuse(shownAs, "its URL is malformed")),
    ref: ref !== null && isCommitId(ref) ? ref.toLowerCase() : ref,
    folder: normalizePath(folder) ?? refuse(shownAs, "its folder leaves the repository"),
  };
}

export function npmSource(name: string, version: string | null, registry: string | null): NpmSource {
  if (!PACKAGE_NAME.test(name)) refuse(name, "no npm package can have that name", "Write name or @scope/name.");
  const ref = version === null ? null : exactVersion(version);
  if (version !== null && ref === null) {
    const hint = "Name one version, such as 1.2.0, or leave it out to follow the latest.";
    throw new PlugportError("version-not-exact", `${quote(version)} is not an exact version.`, hint);
  }
  const url = registry === null ? null : URL.parse(registry);
  if (registry !== null && (!url || !/^https?:$/.test(url.protocol) || url.username || url.password))
    refuse(registry, "it is not the address of an npm registry", "Write an https URL with no login in it.");
  return { kind: "npm", name, ref, folder: "", registry: url && url.origin + url.pathname.replace(/\/*$/, "/") };
}

export function isCommitId(ref: string): boolean {
  return /^[0-9a-f]{40}$/i.test(ref);
}

/** The source in the grammar's own words, without any login. */
export function formatSource(source: Source): string {
  if (source.kind === "builtin") return "builtin:";
  if (source.kind === "folder") return source.path;
  const at = source.ref ? `@${source.ref}` : "";
  if (source.kind === "npm") return `npm:${source.name}${at}${source.registry ? `?registry=${source.registry}` : ""}`;
  const { url, folder } = source;
  if (folder) return `git-subdir+${url}${at || "@HEAD"}:${folder}`;
  const repository = /^https:\/\/github\.com\/([\w-]+\/[\w.-]+)\.git$/.exec(url)?.[1];
  return `${repository ? `github:${repository}` : `git+${url}`}${at}`;
}

/** The same for every spelling and ref of one repository folder. A marketplace's name is bound to it. */
export function sourceOrigin(source: Source): string {
  if (source.kind === "npm") return formatSource({ ...source, ref: null });
  if (source.kind !== "git") return formatSource(source);
  const url = (githubHttpsUrl(source.url) ?? source.url).replace(/\/?\.git$/, "");
  if (url.startsWith("file://")) return posix.join(url.slice("file://".length), source.folder);
  return `${url.startsWith("https://github.com/") ? url.toLowerCase() : url}#${source.folder}`;
}

/** The same for all sources in one repository or package. Only on GitHub are two spellings known to be one. */
export function upstreamKey(source: RemoteSource): string {
  return source.kind === "npm" ? sourceOrigin(source) : (githubHttpsUrl(source.url)?.toLowerCase() ?? source.url);
}

/** Whether the source is a path on this machine, which means nothing to other people and is none of their business. */
export function isOnDisk(source: Source): boolean {
  return source.kind === "folder" || (source.kind === "git" && source.url.startsWith("file:"));
}

/** The https address of a GitHub repository, given any address of it. */
export function githubHttpsUrl(url: string): string | null {
  const match =
    /^(?:https:\/\/(?:www\.)?github\.com\/|ssh:\/\/git@github\.com\/|git@github\.com:)([\w-]+\/[\w.-]+?)(?:\.git)?$/;
  const repository = match.exec(url)?.[1];
  return repository ? githubUrl(repository) : null;
}

function refuse(text: string, reason: string, hint = FORMS): never {
  throw new PlugportError("invalid-source", `${quote(hideLogin(text))} is not a source: ${reason}.`, hint);
}

interface Address {
  url: string;
  ref: string | null;
  folder: string;
}

/** An address bar drops the scheme, and a repository's page adds a query and a fragment. */
function withoutBrowserHabits(text: string): string {
  if (!/^(https:\/\/)?(www\.)?github\.com\//i.test(text)) return text;
  return text.replace(/^(?!https:)/i, "https://").replace(/(\?.*|#readme)$/, "");
}

function splitAddress(prefix: string, text: string): Address | null {
  if (prefix === "github:" || (prefix === "" && !PROTOCOL_OR_SCP.test(text))) {
    const [, repository, ref = null] = GITHUB_SHORTHAND.exec(text) ?? [];
    return repository ? { url: githubUrl(repository), ref, folder: "" } : null;
  }
  const [, repository, pageRef = null, page = ""] = (prefix === "" && GITHUB_PAGE.exec(text)) || [];
  if (repository) return { url: githubUrl(repository), ref: pageRef, folder: page };

  const authority = AUTHORITY.exec(text)?.[0];
  if (!authority) return null;
  const pattern = prefix === "git-subdir+" ? /^([^:]*?)(?:@([^@:]*))?:(.+)$/s : /^(.*?)(?:[@#]([^@#]*))?$/s;
  const [, path, ref = null, folder = ""] = pattern.exec(text.slice(authority.length)) ?? [];
  return path ? { url: authority + path, ref, folder } : null;
}

function splitLogin(address: string): Pick<GitSource, "url" | "login"> | null {
  const trimmed = address.replace(/(?<=[^/])\/+$/, "");
  if (!AUTHORITY.test(trimmed) || /\p{Cc}/u.test(trimmed)) return null;
  if (!/^https?:/i.test(trimmed)) {
    // A host that starts with a hyphen would reach ssh as an option; a password has no use here and would be shown.
    if (/^\w+:\/\/([^/]*@)?-|^\w+:\/\/[^/@]*:[^/]*@/.test(trimmed)) return null;
    return { url: trimmed.replace(/^\w+:\/\//, (scheme) => scheme.toLowerCase()), login: null };
  }
  try {
    const { origin, pathname, username, password } = new URL(trimmed);
    const login = { username: decodeURIComponent(username), password: decodeURIComponent(password) };
    const url = origin + pathname.replace(/\/+$/, "");
    if (url === origin) return null;
    return { url: githubHttpsUrl(url) ?? url, login: username || password ? login : null };
  } catch {
    return null;
  }
}

function githubUrl(repository: string): string {
  return `https://github.com/${repository}.git`;
}

function isRef(ref: string): boolean {
  return /^(?![-+])[^\s\p{Cc}~^:?*[\\]+$/u.test(ref) && !ref.includes("..");
}
