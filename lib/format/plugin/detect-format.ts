import { isPlugportError } from "../errors.ts";
import { isObject, JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { LIMITS } from "../limits.ts";
import type { Format } from "../model.ts";
import { remembered } from "../remembered.ts";
import { decodeText } from "../text.ts";
import type { PluginFiles } from "../tree/files.ts";
import { MANIFEST_FILES } from "./fields.ts";

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const SUPERQODE_KEYS = /^(api_?version|requires_?superqode|event_?hooks|permission_?rules|context_?injectors)$/i;
const CLAUDE_KEYS = ["$schema", "agents", "hooks", "mcpServers"];
const KODINE_PACKAGES = ["@kodine-ai/plugin", "@opencode-ai/plugin"];
const CLAUDE_COMPONENT = /^(skills\/|commands\/|agents\/|hooks\/hooks\.json$|\.mcp\.json$)/;

/** The formats that the files show, the likeliest first. Many repositories ship one plugin for several agents. */
export const formatsOf = remembered((files: PluginFiles): Format[] => {
  const npmPackage = peek(files, "package.json");
  const manifest = peek(files, "plugin.json");
  const hasHostManifest = MANIFEST_FILES.some((path) => path.includes("/") && files.has(path));
  const listsCode = ["tools", "providers", "commands"].some((key) => isObject(manifest.get(key).get(0).value));
  // A package.json that cannot be parsed still shows what it is meant for, and that format's reader reports it.
  const needs = (name: string): boolean =>
    npmPackage.exists
      ? dependsOn(npmPackage, name)
      : decodeText(files.get("package.json")?.bytes.subarray(0, LIMITS.manifestBytes) ?? new Uint8Array()).includes(
          `"${name}"`,
        );
  const isSuperqode =
    manifest.entries().some(([key]) => SUPERQODE_KEYS.test(key)) ||
    ((manifest.get("id").exists || listsCode) &&
      !hasHostManifest &&
      !CLAUDE_KEYS.some((key) => manifest.get(key).exists));
  const signs: [Format, boolean][] = [
    ["claude", hasHostManifest && [...files.keys()].some((path) => CLAUDE_COMPONENT.test(path))],
    ["kodine", KODINE_PACKAGES.some(needs)],
    ["downcity", needs("@downcity/agent")],
    ["claude", hasHostManifest],
    ["superqode", isSuperqode],
    ["claude", true],
  ];
  return [...new Set(signs.filter(([, isShown]) => isShown).map(([format]) => format))];
});

export function dependsOn(npmPackage: JsonNode, name: string): boolean {
  return DEPENDENCY_FIELDS.some((field) => npmPackage.get(field).get(name).exists);
}

/** A file that cannot be read shows nothing here; the format's reader reports it. */
export function peek(files: PluginFiles, path: string): JsonNode {
  const bytes = files.get(path)?.bytes;
  try {
    if (bytes && bytes.length <= LIMITS.manifestBytes) return parseJson(bytes, path);
  } catch (error) {
    if (!isPlugportError(error)) throw error;
  }
  return JsonNode.of(null, path);
}
