import { PlugportError } from "./errors.ts";
import { quote } from "./text.ts";
import { exactVersion } from "./version.ts";

/** Names become folder names and URL segments. */
const NAME = /^[A-Za-z0-9][\w.-]{0,127}$/;

export const NAME_HINT =
  "Use up to 128 letters, digits, dots, hyphens and underscores, starting with a letter or digit.";

export function isName(text: string): boolean {
  return NAME.test(text);
}

/** Names that differ only by letter case are one name. */
export function nameKey(name: string): string {
  return name.trim().toLowerCase();
}

export function splitId(id: string): { marketplace: string; name: string } {
  const [marketplace = "", name = ""] = id.split("/");
  return { marketplace, name };
}

/** Also for an id with no marketplace, as a plugin in another system's folder has. */
export function nameOf(id: string): string {
  return id.slice(id.lastIndexOf("/") + 1);
}

export interface PluginRequest {
  marketplace: string | null;
  name: string;
  version: string | null;
}

/** Reads `marketplace/name`, `name@marketplace` or `name`, each with an optional `@version`. */
export function parsePluginRequest(input: string): PluginRequest {
  const [head = "", ...suffixes] = input.trim().split("@");
  const path = head.split("/");
  const [first = ""] = suffixes;
  if (path.length === 1 && (suffixes.length === 2 || namesMarketplace(first))) path.unshift(...suffixes.splice(0, 1));
  if (path.length > 2 || suffixes.length > 1 || !path.every(isName)) {
    throw new PlugportError(
      "invalid-plugin-id",
      `${quote(input)} is not a plugin id.`,
      "Write marketplace/name, or marketplace/name@1.2.0 for one release.",
    );
  }
  const [version] = suffixes;
  return {
    marketplace: path.at(-2) ?? null,
    name: path.at(-1) ?? "",
    version: version === undefined ? null : requestedVersion(version),
  };
}

/** A `+` that was not escaped in a URL's query arrives as a space. */
export function requestedVersionInQuery(text: string | undefined): string | null {
  return text?.trim() ? requestedVersion(text.trim().replaceAll(" ", "+")) : null;
}

function requestedVersion(text: string): string {
  const version = exactVersion(text);
  if (version) return version;
  throw new PlugportError(
    "version-not-exact",
    `${quote(text)} is not an exact version.`,
    "Ask for one version, such as 1.2.0, or leave it out to get the current release.",
  );
}

function namesMarketplace(suffix: string): boolean {
  return isName(suffix) && !/^(latest|x|v?\d+(\..*)?)$/i.test(suffix);
}
