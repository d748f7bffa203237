import type { Diagnostics } from "../diagnostics.ts";
import { isName, nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { didYouMean } from "../suggest.ts";
import { quote } from "../text.ts";

/** From each former name, as written, to the key of the listed plugin that it now means. */
export type Renames = Map<string, string>;

const MOST_GUESSES = 50;

/** Follows each chain to its end. One that ends in null marks a removal, which needs no alias. */
export function readRenames(documents: JsonNode[], listed: string[], diagnostics: Diagnostics): Renames {
  const declared = documents.toReversed().flatMap((document) => document.get("renames").entries());
  const steps = new Map(declared.map(([name, node]) => [nameKey(name), { name: name.trim(), node }]));
  const listedKeys = new Set(listed.map(nameKey));
  const ends = new Map<string, string | null>(Array.from(listedKeys, (key) => [key, key]));
  const renames: Renames = new Map();

  for (const [start, { name, node: first }] of steps) {
    if (listedKeys.has(start)) {
      const message = `${quote(name)} is still listed, so its rename is ignored.`;
      diagnostics.warn("rename-listed", message, "Remove the entry, or the rename.", first.keyPlace);
      continue;
    }
    const chain = new Set<string>();
    let [key, node]: [string | null, JsonNode] = [start, first];
    while (key !== null && !ends.has(key) && !chain.has(key) && steps.has(key)) {
      chain.add(key);
      node = steps.get(key)?.node ?? node;
      key = node.text && nameKey(node.text);
    }
    if (key !== null && chain.has(key)) {
      const message = `The renames of ${quote(name)} go in a circle.`;
      diagnostics.error("rename-cycle", message, "Let the last of them name a listed plugin, or null.", node.place);
    } else if (key !== null && !ends.has(key)) {
      const known = diagnostics.list.length < MOST_GUESSES ? listed : [];
      const hint = didYouMean(key, known, "Name a listed plugin, or write null for one that was removed.");
      diagnostics.warn("rename-dangles", `${quote(node.text)} is not a listed plugin.`, hint, node.place);
    }
    const end = key === null ? null : (ends.get(key) ?? null);
    for (const link of chain) ends.set(link, end);
    if (end !== null && isName(name)) renames.set(name, end);
  }
  return renames;
}
