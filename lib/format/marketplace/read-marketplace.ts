import { posix } from "node:path";
import { Diagnostics, formatPlace, InputError, type Place } from "../diagnostics.ts";
import { errorCode, PlugportError } from "../errors.ts";
import { nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { warnOfRepeatedKeys } from "../json/repeated-keys.ts";
import { schemaProblems } from "../json/schema-problems.ts";
import { validateMarketplace } from "../json/validators.js";
import { enforceLimit } from "../limits.ts";
import { TRUST_LEVELS, type Diagnostic, type Trust } from "../model.ts";
import { nearest } from "../suggest.ts";
import { quote, truncate } from "../text.ts";
import { joinPath } from "../tree/paths.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { ENTRY_FILE, MARKETPLACE_FILES, marketplaceRootOf } from "./locations.ts";
import { readRenames, type Renames } from "./renames.ts";

export interface Entry {
  /** As written, and not yet checked. */
  name: string | null;
  node: JsonNode;
  /** The marketplace file that lists it. */
  file: string;
  /** The folders that a relative source is tried from, in order. */
  bases: string[];
  /** The entries of the same name in later files, which other hosts go by. */
  twins: Entry[];
}

export interface MarketplaceFile {
  name: string | null;
  namePlace: () => Place | undefined;
  description: string;
  owner: string | null;
  claimedTrust: Trust | null;
  entries: Entry[];
  renames: Renames;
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
      // Other products keep a file of this name in the root too.
      const isForeign =
        errorCode(error) === "not-a-marketplace" && file === joinPath(root, ENTRY_FILE) && documents.size > 0;
      diagnostics.caught(isForeign ? "warning" : "error", error, { file });
      brokenFiles.push(file);
    }
  }
  if (documents.size === 0) throw new UnreadableMarketplace(diagnostics.list, root);

  const first = (read: (document: JsonNode) => string | null): string | null =>
    Array.from(documents.values(), read).find((value) => value !== null) ?? null;
  const owner = first((document) => document.get("owner").get("name").text ?? document.get("owner").text);
  const description = first(
    (document) => document.get("description").text ?? document.get("metadata").get("description").text,
  );
  const entries = mergeEntries(documents, root, diagnostics);
  const listed = entries.flatMap(({ name }) => name ?? []);
  const names = Array.from(documents.values(), (document) => document.get("name"));
  const [name, ...otherNames] = names.filter(({ text }) => text);
  if (name) warnOfOtherNames(name, otherNames, diagnostics);
  return {
    name: name?.text ?? null,
    namePlace: () => (name ?? names[0])?.place,
    description: truncate(description ?? "", 1000),
    owner: owner && truncate(owner, 200),
    claimedTrust: readClaim([...documents.values()], diagnostics),
    entries,
    renames: readRenames([...documents.values()], listed, diagnostics),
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
    const misspelt = document.entries().find(([key]) => key !== "plugins" && nearest(key, ["plugins"]))?.[1];
    throw new InputError(
      "not-a-marketplace",
      `${file} has no list of plugins: "plugins" is ${quote(plugins)}.`,
      misspelt
        ? 'Did you mean "plugins"?'
        : 'Write "plugins": [{ "name": "my-plugin", "source": "./plugins/my-plugin" }].',
      misspelt?.keyPlace ?? document.get("plugins").place,
    );
  }
  enforceLimit("marketplaceEntries", plugins.length, file);
  warnOfRepeatedKeys(document, diagnostics);
  for (const { code, message, hint, place } of schemaProblems(validateMarketplace, document)) {
    // Hosts pass over keys that they do not know here.
    if (code !== "unknown-key") diagnostics.warn(code, message, hint, place);
  }
  return document;
}

function mergeEntries(documents: Map<string, JsonNode>, root: string, diagnostics: Diagnostics): Entry[] {
  const entries: Entry[] = [];
  const byName = new Map<string, Entry>();
  for (const [file, document] of documents) {
    const pluginRoot = document.get("metadata").get("pluginRoot").text ?? document.get("pluginRoot").text;
    const bases = [root, ...(pluginRoot ? [posix.join(root, pluginRoot)] : []), posix.dirname(file)];
    for (const node of document.get("plugins").items()) {
      const name = node.get("name").text;
      const earlier = name === null ? undefined : byName.get(nameKey(name));
      const entry: Entry = { name, node, file, bases, twins: [] };
      if (earlier?.file === file) {
        const message = `${quote(name)} is listed twice, and the first entry counts.`;
        diagnostics.warn("duplicate-entry", message, "Rename or remove this entry.", node.get("name").place);
      } else if (!earlier) {
        if (name !== null) byName.set(nameKey(name), entry);
        entries.push(entry);
      } else if (!earlier.twins.some((twin) => twin.file === file)) earlier.twins.push(entry);
    }
  }
  enforceLimit("marketplaceEntries", entries.length, "The marketplace");
  return entries;
}

function warnOfOtherNames(name: JsonNode, others: JsonNode[], diagnostics: Diagnostics): void {
  for (const other of others.filter(({ text }) => nameKey(text ?? "") !== nameKey(name.text ?? ""))) {
    const message = `This file names the marketplace ${quote(other.text)}, but ${quote(name.text)} in ${name.place.file} counts.`;
    diagnostics.warn(
      "files-disagree",
      message,
      "Use one name, so that one install command works in every host.",
      other.place,
    );
  }
}

function readClaim(documents: JsonNode[], diagnostics: Diagnostics): Trust | null {
  const node = documents.map((document) => document.get("trustLevel")).find((claim) => claim.text);
  if (!node) return null;
  const claim = TRUST_LEVELS.find((level) => level === node.text?.toLowerCase());
  // "unknown" is one of Kairo's own levels.
  if (claim ?? node.text === "unknown") return claim ?? "community";
  const message = `The trust level ${quote(node.value)} is read as "community".`;
  diagnostics.warn("unknown-trust-level", message, `Write one of ${TRUST_LEVELS.join(", ")}.`, node.place);
  return "community";
}

/** No marketplace file could be read. Its message is the first cause. */
export class UnreadableMarketplace extends PlugportError {
  constructor(
    readonly diagnostics: Diagnostic[],
    root: string,
  ) {
    const [fault] = diagnostics;
    super(
      fault?.code ?? "marketplace-file-missing",
      fault
        ? fault.message + (fault.line === undefined ? "" : ` (${formatPlace(fault)})`)
        : `No marketplace.json was found${root ? ` in ${quote(root)}` : ""}.`,
      fault?.hint ??
        "Add .claude-plugin/marketplace.json. In a git repository, commit it: only what is committed is read.",
    );
  }
}
