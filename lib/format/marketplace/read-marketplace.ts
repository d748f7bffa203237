import { posix } from "node:path";
import { Diagnostics, formatPlace } from "../diagnostics.ts";
import { PlugportError } from "../errors.ts";
import { nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { schemaProblems } from "../json/schema-problems.ts";
import { validateMarketplace } from "../json/validators.js";
import { enforceLimit } from "../limits.ts";
import { TRUST_LEVELS, type Diagnostic, type Trust } from "../model.ts";
import { quote, truncate } from "../text.ts";
import { joinPath } from "../tree/paths.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { ENTRY_FILE, MARKETPLACE_FILES, marketplaceRootOf } from "./locations.ts";

export interface Entry {
  /** As written, and not yet checked. */
  name: string | null;
  node: JsonNode;
  /** The marketplace file that lists it. */
  file: string;
  /** The folders that a relative source is tried from, in order. */
  bases: string[];
}

export interface MarketplaceFile {
  name: string | null;
  description: string;
  owner: string | null;
  claimedTrust: Trust | null;
  entries: Entry[];
  /** Marketplace files that are there but could not be read. */
  brokenFiles: string[];
  diagnostics: Diagnostic[];
}

/** Reads the marketplace files in a folder, or the one file at `start`, and merges their entries by name. */
export async function readMarketplace(tree: Tree, start: string): Promise<MarketplaceFile> {
  const { root, files } = await whereToLook(tree, start);
  const diagnostics = new Diagnostics();
  const documents = new Map<string, JsonNode>();
  const brokenFiles: string[] = [];
  const seen = new Set<string>();
  for (const file of files) {
    const found = await locate(tree, file);
    if (found.kind !== "file" || seen.has(found.path)) continue;
    seen.add(found.path);
    try {
      enforceLimit("marketplaceBytes", found.size, file);
      documents.set(file, checkDocument(parseJson(await tree.read(found.path), ENTRY_FILE, file), file, diagnostics));
    } catch (error) {
      diagnostics.caught("error", error, { file });
      brokenFiles.push(file);
    }
  }
  if (documents.size === 0) throw nothingReadable(diagnostics.list, root);

  const first = (read: (document: JsonNode) => string | null): string | null =>
    Array.from(documents.values(), read).find((value) => value !== null) ?? null;
  const owner = first((document) => document.get("owner").get("name").text ?? document.get("owner").text);
  const description = first(
    (document) => document.get("description").text ?? document.get("metadata").get("description").text,
  );
  return {
    name: first((document) => document.get("name").text),
    description: truncate(description ?? "", 1000),
    owner: owner && truncate(owner, 200),
    claimedTrust: readClaim([...documents.values()], diagnostics),
    entries: mergeEntries(documents, root, diagnostics),
    brokenFiles,
    diagnostics: diagnostics.list,
  };
}

async function whereToLook(tree: Tree, start: string): Promise<{ root: string; files: string[] }> {
  if ((await locate(tree, start)).kind !== "file") {
    return { root: start, files: MARKETPLACE_FILES.map((file) => joinPath(start, file)) };
  }
  return { root: marketplaceRootOf(start), files: [start] };
}

function checkDocument(document: JsonNode, file: string, diagnostics: Diagnostics): JsonNode {
  const plugins = document.get("plugins").value;
  if (!Array.isArray(plugins)) {
    throw new PlugportError(
      "not-a-marketplace",
      `${file} has no list of plugins: "plugins" is ${quote(plugins)}.`,
      'Write "plugins": [{ "name": "my-plugin", "source": "./plugins/my-plugin" }].',
    );
  }
  enforceLimit("marketplaceEntries", plugins.length, file);
  for (const { code, message, hint, node } of schemaProblems(validateMarketplace, document)) {
    diagnostics.warn(code, message, hint, node.place);
  }
  return document;
}

function mergeEntries(documents: Map<string, JsonNode>, root: string, diagnostics: Diagnostics): Entry[] {
  const entries: Entry[] = [];
  const listedIn = new Map<string, string>();
  for (const [file, document] of documents) {
    const pluginRoot = document.get("metadata").get("pluginRoot").text ?? document.get("pluginRoot").text;
    const bases = [root, ...(pluginRoot ? [posix.join(root, pluginRoot)] : []), posix.dirname(file)];
    for (const node of document.get("plugins").items()) {
      const name = node.get("name").text;
      const earlier = name === null ? undefined : listedIn.get(nameKey(name));
      if (earlier === file) {
        const message = `${quote(name)} is listed twice, and the first entry counts.`;
        diagnostics.warn("duplicate-entry", message, "Rename or remove this entry.", node.place);
      }
      if (earlier !== undefined) continue;
      if (name !== null) listedIn.set(nameKey(name), file);
      entries.push({ name, node, file, bases });
    }
  }
  enforceLimit("marketplaceEntries", entries.length, "The marketplace");
  return entries;
}

function readClaim(documents: JsonNode[], diagnostics: Diagnostics): Trust | null {
  const node = documents.map((document) => document.get("trustLevel")).find((claim) => claim.text);
  if (!node) return null;
  const claim = TRUST_LEVELS.find((level) => level === node.text?.toLowerCase());
  if (claim) return claim;
  const message = `The trust level ${quote(node.value)} is read as "community".`;
  diagnostics.warn("unknown-trust-level", message, `Write one of ${TRUST_LEVELS.join(", ")}.`, node.place);
  return "community";
}

function nothingReadable(diagnostics: Diagnostic[], root: string): PlugportError {
  const [fault] = diagnostics;
  if (fault) {
    const at = fault.line === undefined ? "" : ` (${formatPlace(fault)})`;
    return new PlugportError(fault.code, fault.message + at, fault.hint);
  }
  return new PlugportError(
    "marketplace-file-missing",
    `No marketplace.json was found${root ? ` in ${quote(root)}` : ""}.`,
    "Add .claude-plugin/marketplace.json. In a git repository, commit it: only what is committed is read.",
  );
}
