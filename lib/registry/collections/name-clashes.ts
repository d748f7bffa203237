import { dependencyId } from "../../format/dependencies.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameOf } from "../../format/identity.ts";
import { quote } from "../../format/text.ts";
import { dependantsIn, type Curated, type Entry } from "./entries.ts";

/**
 * Clients know a plugin by its name alone, so no two entries may share one. A former name gives way to an entry that
 * has it today, unless something still depends on it.
 */
export function withDistinctNames(before: Curated, entries: Entry[]): Entry[] {
  const holders = new Map<string, Entry>();
  for (const entry of entries) {
    const rival = holders.get(entry.key);
    if (rival) throw clash(before, entries, rival, entry, entry.name);
    holders.set(entry.key, entry);
  }
  const needed = new Set(
    entries.flatMap(({ origin, dependencies }) => dependencies.map((each) => dependencyId(each, origin))),
  );
  return entries.map((entry) => {
    const formerIds = entry.formerIds.filter((id) => {
      const holder = holders.get(nameOf(id)) ?? entry;
      if (holder !== entry && needed.has(id)) throw clash(before, entries, holder, entry, nameOf(id));
      holders.set(nameOf(id), holder);
      return holder === entry;
    });
    return formerIds.length === entry.formerIds.length ? entry : { ...entry, formerIds };
  });
}

function clash({ collection }: Curated, entries: Entry[], first: Entry, second: Entry, name: string): PlugportError {
  const dependants = dependantsIn(entries);
  function describe(entry: Entry): string {
    if (!entry.isVisible) return "a plugin that you cannot see";
    const neededBy = (dependants.get(entry) ?? []).filter(({ isVisible }) => isVisible).map(({ origin }) => origin);
    return neededBy.length > 0 ? `${entry.origin} (needed by ${neededBy.slice(0, 5).join(", ")})` : entry.origin;
  }
  return new PlugportError(
    "name-clash",
    `${describe(first)} and ${describe(second)} would both go by ${quote(name)} in ${collection.name}.`,
    "A plugin's commands and skills are called by its name, so it cannot be given another. Remove one of the two, or keep it in another collection.",
  );
}
