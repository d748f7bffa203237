import { PlugportError } from "../errors.ts";
import { nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { ENTRY_FILE } from "../marketplace/locations.ts";
import { readEntry, type EntryResult } from "../marketplace/read-entry.ts";
import { readMarketplace, UnreadableMarketplace, type MarketplaceFile } from "../marketplace/read-marketplace.ts";
import type { Diagnostic } from "../model.ts";
import { quote } from "../text.ts";
import { joinPath } from "../tree/paths.ts";
import type { Tree } from "../tree/tree.ts";
import { looksLikePlugin, readLonePlugin } from "./read-lone-plugin.ts";
import type { Subject } from "./subject.ts";

/** What is there to check, with each plugin read only when it is asked for. */
export interface Contents {
  marketplace: MarketplaceFile | null;
  diagnostics: Diagnostic[];
  /** A lone plugin has the key "". */
  plugins: { key: string; entry: JsonNode | null; listedIn: string | null; read: () => Promise<EntryResult> }[];
}

/** `start` is the subject's folder in the tree. */
export async function readSubject(tree: Tree, start: string, subject: Subject): Promise<Contents> {
  const plugin = { key: "", entry: null, listedIn: null, read: () => readLonePlugin(tree, start, subject) };
  if (subject.kind !== "folder" && subject.kind !== "marketplace")
    return { marketplace: null, diagnostics: [], plugins: [plugin] };
  try {
    const marketplace = await readMarketplace(tree, joinPath(start, subject.file ?? ""));
    const plugins = marketplace.entries.map((entry) => ({
      key: nameKey(entry.name ?? ""),
      entry: entry.node,
      listedIn: entry.file,
      read: () => readEntry(tree, entry),
    }));
    return { marketplace, diagnostics: marketplace.diagnostics, plugins };
  } catch (error) {
    if (!(error instanceof UnreadableMarketplace)) throw error;
    const { diagnostics } = error;
    // Other products keep a file of this name in their root too.
    const isForeign = diagnostics.every(
      ({ code, file }) => code === "not-a-marketplace" && file === joinPath(start, ENTRY_FILE),
    );
    if (subject.kind === "folder" && isForeign && (await looksLikePlugin(tree, start)))
      return { marketplace: null, diagnostics: [], plugins: [plugin] };
    if (diagnostics.length > 0) return { marketplace: null, diagnostics, plugins: [] };
    throw new PlugportError(
      "nothing-to-validate",
      `${quote(subject.folder)} holds neither a marketplace nor a plugin, or git ignores its files.`,
      "Give the folder that holds .claude-plugin/, or start one with `plugport init`.",
    );
  }
}
