import { isObject, type JsonNode } from "../json/json-node.ts";
import { quote } from "../text.ts";

export type EntrySource =
  | { kind: "relative"; path: string }
  | { kind: "remote"; what: string }
  | { kind: "unsupported"; what: string };

const REMOTE_KINDS = ["github", "git-subdir", "npm", "url", "git"];
const ADDRESS = /^([a-z][a-z+-]+:|[\w.-]+@[\w.-]+:)/i;

/** Tells a folder in the marketplace's repository from a pointer to somewhere else, in every dialect. */
export function classifySource(source: JsonNode): EntrySource {
  if (!isObject(source.value)) {
    const text = source.text ?? "";
    return ADDRESS.test(text) ? { kind: "remote", what: "an address" } : { kind: "relative", path: text };
  }
  const kind =
    (source.get("source").text ?? source.get("type").text)?.toLowerCase() ??
    REMOTE_KINDS.find((key) => source.get(key).exists);
  const path = source.get("path").text;
  if (path !== null && (kind === undefined || kind === "local" || kind === "path")) return { kind: "relative", path };
  const url = source.get("url").text;
  if (kind === "url" && url?.startsWith(".")) return { kind: "relative", path: path ? `${url}/${path}` : url };
  if (kind && REMOTE_KINDS.includes(kind)) return { kind: "remote", what: `a ${quote(kind)} source` };
  return { kind: "unsupported", what: quote(kind ?? source.value) };
}
