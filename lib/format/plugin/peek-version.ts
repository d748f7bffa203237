import type { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { enforceLimit } from "../limits.ts";
import type { Format } from "../model.ts";
import { joinPath } from "../tree/paths.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { exactVersion } from "../version.ts";
import { READERS } from "./formats/readers.ts";

/** The version that reading this folder would give, from its manifest alone. */
export async function peekVersion(tree: Tree, folder: string, format: Format, entry: JsonNode): Promise<string | null> {
  for (const manifest of READERS[format].manifests) {
    const found = await locate(tree, joinPath(folder, manifest));
    if (found.kind !== "file") continue;
    enforceLimit("manifestBytes", found.size, manifest);
    const own = parseJson(await tree.read(found.path), manifest).get("version");
    if (own.exists) return exactVersion(own.text ?? "");
    break;
  }
  return exactVersion(entry.get("version").text ?? "");
}
