import { readEntry } from "../format/marketplace/read-entry.ts";
import { readMarketplace } from "../format/marketplace/read-marketplace.ts";
import { openFolderTree } from "../sources/folder-tree.ts";
import { folderOf, MARKETPLACE, marketplaceOf, type Files } from "./repository.ts";

export async function readAll(files: Files, start = "") {
  const tree = openFolderTree(folderOf(files));
  const marketplace = await readMarketplace(tree, start);
  const results = await Promise.all(marketplace.entries.map((entry) => readEntry(tree, entry)));
  const entries = results.map((result) => ({
    ...result,
    plugin: result.status === "ok" ? result.plugin : undefined,
    paths: result.status === "ok" ? [...result.files.keys()].toSorted() : [],
    codes: result.diagnostics.map(({ code }) => code),
  }));
  return { ...marketplace, entries };
}

/** Reads one plugin named p. `around` adds files elsewhere in the repository. */
export async function readOne(files: Files, entry: object = {}, around: Files = {}) {
  const listing = { name: "acme", plugins: [{ name: "p", source: "./plugins/p", ...entry }] };
  return (await readAll({ ...marketplaceOf({ p: files }), [MARKETPLACE]: listing, ...around })).entries[0];
}
