import { isPlugportError } from "../errors.ts";
import { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { LIMITS } from "../limits.ts";
import type { PluginFiles } from "../tree/files.ts";
import { MANIFEST_FILES } from "./fields.ts";

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const SUPERQODE_KEYS = /^(api_?version|requires_?superqode|event_?hooks|permission_?rules|context_?injectors)$/i;
const CLAUDE_COMPONENT = /^(skills\/|commands\/|agents\/|hooks\/hooks\.json$|\.mcp\.json$)/;

/** The format that the entry names, else the one that the files show. */
export function detectFormat(files: PluginFiles, named: string | null): string {
  if (named) return named.toLowerCase();
  const hasHostManifest = MANIFEST_FILES.some((path) => path.includes("/") && files.has(path));
  // Many repositories ship one set of skills for several agents, and depend on each agent's package.
  if (hasHostManifest && [...files.keys()].some((path) => CLAUDE_COMPONENT.test(path))) return "claude";

  const npmPackage = peek(files, "package.json");
  const needs = (name: string): boolean => DEPENDENCY_FIELDS.some((field) => npmPackage.get(field).get(name).exists);
  if (needs("@kodine-ai/plugin") || needs("@opencode-ai/plugin")) return "kodine";
  if (needs("@downcity/agent")) return "downcity";
  if (hasHostManifest) return "claude";
  const manifest = peek(files, "plugin.json");
  const isSuperqode = manifest.get("id").exists || manifest.entries().some(([key]) => SUPERQODE_KEYS.test(key));
  return isSuperqode ? "superqode" : "claude";
}

/** A file that cannot be read shows nothing here; the format's reader reports it. */
function peek(files: PluginFiles, path: string): JsonNode {
  const bytes = files.get(path)?.bytes;
  try {
    if (bytes && bytes.length <= LIMITS.manifestBytes) return parseJson(bytes, path);
  } catch (error) {
    if (!isPlugportError(error)) throw error;
  }
  return JsonNode.of(null, path);
}
