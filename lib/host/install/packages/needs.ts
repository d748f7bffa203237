import validRange from "semver/ranges/valid.js";
import { groupBy } from "../../../format/group-by.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import type { Capability, Diagnostic } from "../../../format/model.ts";
import { peek } from "../../../format/plugin/detect-format.ts";
import { SUPPLIED_BY_HOST } from "../../../format/plugin/packages.ts";
import { truncate } from "../../../format/text.ts";
import type { Loaded } from "../store/loaded.ts";

/** The npm packages that a plugin's code imports. */
export interface Needs {
  dependencies: Record<string, string>;
  optionalDependencies: Record<string, string>;
  /** The `packages` of the lockfile that its publisher tested it with. */
  ownLock: JsonNode;
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;

/** Null when there are none. Only a registry's packages have an integrity to lock, and none of them needs building. */
export function needsOf({ plugin, files }: Loaded): Needs | null {
  if (!plugin.capabilities.some(({ kind, file }) => kind === "package" && file === "package.json")) return null;
  if (!plugin.capabilities.some(({ kind, file }) => kind === "bin" || JAVASCRIPT.test(file))) return null;
  const ownLock = peek(files, files.has("npm-shrinkwrap.json") ? "npm-shrinkwrap.json" : "package-lock.json");
  return needsIn(peek(files, "package.json"), ownLock);
}

export function needsIn(manifest: JsonNode, ownLock: JsonNode): Needs | null {
  const listed = (field: string): Record<string, string> =>
    Object.fromEntries(
      manifest
        .get(field)
        .entries()
        .map(([name, range]) => [name, range.text ?? "*"] as const)
        .filter(([name, range]) => isPackageName(name) && !SUPPLIED_BY_HOST.has(name) && isFromRegistry(range)),
    );
  const [dependencies, optionalDependencies] = [listed("dependencies"), listed("optionalDependencies")];
  if (Object.keys({ ...dependencies, ...optionalDependencies }).length === 0) return null;
  return { dependencies, optionalDependencies, ownLock: ownLock.get("packages") };
}

/** The packages that a plugin lists and Plugport does not install: Python's, a subfolder's, and those from git or a URL. */
export function packageNotices(loaded: Loaded): Diagnostic[] {
  return Array.from(
    groupBy(unprovidedPackages(loaded), ({ file }) => file),
    ([file, packages]) => ({
      severity: "warning",
      code: "packages-not-installed",
      message: `Plugport does not install the packages that ${loaded.plugin.name} lists in ${file}: ${truncate(packages.map(({ detail }) => detail).join(", "), 200)}.`,
      hint: "If the plugin does not fetch them itself, install them as its README says.",
      file,
    }),
  );
}

function unprovidedPackages(loaded: Loaded): Capability[] {
  const { dependencies, optionalDependencies } = needsOf(loaded) ?? {};
  const provided = new Set(Object.entries({ ...dependencies, ...optionalDependencies }).map((pair) => pair.join("@")));
  return loaded.plugin.capabilities.filter(({ kind, file, detail }) => {
    if (kind !== "package" || provided.has(detail)) return false;
    const name = detail.slice(0, detail.indexOf("@", 1));
    return !file.endsWith("package.json") || peek(loaded.files, file).get("dependencies").get(name).exists;
  });
}

export function isPackageName(name: string): boolean {
  return NAME.test(name);
}

function isFromRegistry(range: string): boolean {
  const plain = range.replace(/^npm:(@[\w.~-]+\/)?[\w.~-]+(@|$)/, "");
  return validRange(plain) !== null || /^[a-z][\w-]*$/i.test(plain);
}
