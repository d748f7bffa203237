import { parse as parseToml } from "smol-toml";
import { JsonNode } from "../json/json-node.ts";
import { LIMITS } from "../limits.ts";
import type { Capability } from "../model.ts";
import { LINE_BREAK } from "../positions.ts";
import { remembered } from "../remembered.ts";
import { decodeText, quote } from "../text.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { joinPath, splitPath } from "../tree/paths.ts";
import type { Reading } from "./reading.ts";

/** In the plugin's root, or beside the code that its components run. */
const PACKAGE_LIST =
  /^((skills|scripts|hooks|bin|tools|[\w-]*(servers?|mcp))\/(.*\/)?)?(package\.json|requirements\.txt|pyproject\.toml)$/i;
const NOT_THE_PLUGINS = /(^|\/)(node_modules|tests?|examples?|templates?|fixtures?|assets)\//i;
const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb"];
export const SUPPLIED_BY_HOST = new Set(["@kodine-ai/plugin", "@downcity/agent"]);

const packageLists = remembered((files: PluginFiles) =>
  [...files.values()].filter(({ path }) => PACKAGE_LIST.test(path) && !NOT_THE_PLUGINS.test(path)),
);

/** The packages that the plugin's code needs, which its digest does not cover. */
export function packageCapabilities(reading: Reading): Capability[] {
  return packageLists(reading.files).flatMap((list) => {
    const read = /json$/i.test(list.path) ? npmPackages : /txt$/i.test(list.path) ? requirements : pythonProject;
    return read(list, reading).map((detail): Capability => ({ kind: "package", detail, file: list.path }));
  });
}

function npmPackages({ path }: PluginFile, reading: Reading): string[] {
  const npmPackage = reading.json(path);
  // A host that finds a lockfile installs all of it.
  const isLocked = LOCKFILES.some((name) => reading.file(joinPath(splitPath(path)[0], name)));
  return ["dependencies", "optionalDependencies", ...(isLocked ? ["devDependencies", "peerDependencies"] : [])]
    .flatMap((field) => npmPackage?.get(field).entries() ?? [])
    .filter(([name]) => !SUPPLIED_BY_HOST.has(name))
    .map(([name, range]) => `${name}@${range.text ?? "*"}`);
}

function requirements({ bytes }: PluginFile): string[] {
  return decodeText(bytes)
    .split(LINE_BREAK)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#") && !line.startsWith("--hash"));
}

function pythonProject({ path, bytes }: PluginFile, reading: Reading): string[] {
  try {
    if (bytes.length <= LIMITS.manifestBytes)
      return JsonNode.of(parseToml(decodeText(bytes)), path)
        .get("project")
        .get("dependencies")
        .texts();
  } catch {
    // Listed below.
  }
  reading.diagnostics.warn(
    "invalid-toml",
    `${quote(path)} cannot be read as TOML.`,
    "Mend it, so that its packages can be listed.",
    reading.placeOf(path),
  );
  reading.unreadable(path, "The file cannot be read as TOML.");
  return [];
}
