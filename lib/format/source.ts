import { posix } from "node:path";
import { PlugportError } from "./errors.ts";
import { quote } from "./text.ts";
import { normalizePath } from "./tree/paths.ts";

export interface GitSource {
  kind: "git";
  /** Holds no secret: an http(s) login is moved to `login`. */
  url: string;
  ref: string | null;
  /** A folder in the repository, or "" for its root. */
  folder: string;
  login: { username: string; password: string } | null;
}

export type Source = { kind: "builtin" } | { kind: "folder"; path: string } | GitSource;

const FORMS = "Give a folder, owner/repo, a clone URL, github:owner/repo@ref, git+URL@ref or git-subdir+URL@ref:dir.";
const GITHUB_SHORTHAND = /^([A-Za-z0-9][\w-]*\/[\w.-]+?)(?:\.git)?\/?(?:[@#](.*))?$/;
const GITHUB_PAGE =
  /^https:\/\/(?:www\.)?github\.com\/([\w-]+\/[\w.-]+?)(?:\.git)?\/(?:tree|blob)\/([^/?#]+)\/?([^?#]*)/i;
/** Ends where the path begins, so that a user's `@` and a port's `:` are never taken for separators. */
const AUTHORITY = /^(?:(?:https?|ssh|git|file):\/\/[^/]*(?=\/)|\w[\w.-]*@\w[\w.-]*:)/i;
const PROTOCOL_OR_SCP = /^([a-z+-]+:\/\/|\w[\w.-]*@\w[\w.-]*:)/i;

/** Reads the source grammar, and the addresses that people paste. Folders must be absolute. */
export function parseSource(input: string): Source {
  const text = input.trim();
  const refuse = (reason: string, hint = FORMS): never => {
    throw new PlugportError("invalid-source", `${quote(hideLogin(text))} is not a source: ${reason}.`, hint);
  };
  if (/\p{Cc}/u.test(text)) refuse("it holds a control character");
  if (text.toLowerCase() === "builtin:") return { kind: "builtin" };
  if (text.startsWith("/")) return { kind: "folder", path: posix.resolve(text) };
  if (/^[.~]/.test(text))
    refuse("the folder is relative", "Give the folder's absolute path on the registry's machine.");

  const [, prefix = "", rest = ""] = /^(github:|git\+|git-subdir\+)?(.*)$/is.exec(text) ?? [];
  const address =
    splitAddress(prefix.toLowerCase(), prefix ? rest : withoutBrowserHabits(rest)) ?? refuse("its form is not known");
  if (address.ref !== null && !isRef(address.ref)) refuse(`${quote(address.ref)} cannot name a branch, tag or commit`);
  const folder = normalizePath(address.folder) ?? refuse("its folder leaves the repository");
  const location = splitLogin(address.url) ?? refuse("its URL is malformed");
  return { kind: "git", ...location, ref: address.ref, folder };
}

/** The source in the grammar's own words, without any login. */
export function formatSource(source: Source): string {
  if (source.kind === "builtin") return "builtin:";
  if (source.kind === "folder") return source.path;
  const { url, ref, folder } = source;
  if (folder) return `git-subdir+${url}@${ref ?? "HEAD"}:${folder}`;
  const repository = /^https:\/\/github\.com\/([\w-]+\/[\w.-]+)\.git$/.exec(url)?.[1];
  return `${repository ? `github:${repository}` : `git+${url}`}${ref ? `@${ref}` : ""}`;
}

/** The same for every spelling and ref of one repository folder. A marketplace's name is bound to it. */
export function sourceOrigin(source: Source): string {
  if (source.kind !== "git") return formatSource(source);
  const url = (githubHttpsUrl(source.url) ?? source.url).replace(/\/?\.git$/, "");
  if (url.startsWith("file://")) return posix.join(url.slice("file://".length), source.folder);
  return `${url.startsWith("https://github.com/") ? url.toLowerCase() : url}#${source.folder}`;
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

export function hideLogin(text: string): string {
  return text.replace(/\b(\w+:\/\/)[^/\s]*@/g, "$1");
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
  if (!AUTHORITY.test(trimmed)) return null;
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
  return /^[^-+\s~^:?*[\\][^\s~^:?*[\\]*$/.test(ref) && !ref.includes("..");
}
