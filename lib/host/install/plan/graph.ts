// The dependencies among one scope's plugins. A scope's lockfile is whole by itself, so none reaches into the other.
import { dependenciesFirst, dependencyId, describeChain } from "../../../format/dependencies.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { inRange } from "../../../format/range.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { isLocked, type Entries, type LockedEntry } from "../state/state.ts";

export interface Edge {
  /** In lower case, and under the name that the scope holds it by. */
  id: string;
  range: string | null;
  target: LockedEntry | undefined;
}

export interface Breach {
  /** The dependant, and what it needs. */
  ids: string[];
  error: PlugportError;
}

export function edgesOf(
  entries: Entries,
  dependant: string,
  locked: LockedPlugin | null | undefined = entries.get(dependant)?.locked,
): Edge[] {
  return (locked?.dependencies ?? []).map((dependency) => {
    const named = dependencyId(dependency, dependant);
    const target =
      entries.get(named) ?? [...entries.values()].find((entry) => entry.locked?.renamedFrom?.includes(named));
    return {
      id: target ? nameKey(target.id) : named,
      range: dependency.range,
      target: isLocked(target) ? target : undefined,
    };
  });
}

export function isMet({ range, target }: Edge): boolean {
  return target !== undefined && (range === null || inRange(target.locked.version, range));
}

/** These, then all that they need. */
export function withDependencies(entries: Entries, ids: Iterable<string>): Set<string> {
  const reached = new Set(ids);
  for (const id of reached) for (const edge of edgesOf(entries, id)) if (entries.has(edge.id)) reached.add(edge.id);
  return reached;
}

export function dependantsOf(entries: Entries, id: string): LockedEntry[] {
  return [...entries.values()]
    .filter(isLocked)
    .filter((entry) => edgesOf(entries, nameKey(entry.id)).some((edge) => edge.id === id));
}

/** Takes out what was there only for a plugin that no longer needs it. Returns their ids. */
export function dropOrphans(entries: Entries): string[] {
  const asked = [...entries].filter(([, { wanted }]) => !wanted.dependency);
  // What an unlocked plugin needs is not known.
  if (asked.some(([, { locked }]) => !locked)) return [];
  const needed = withDependencies(entries, new Map(asked).keys());
  return [...entries].flatMap(([key, { id }]) => (!needed.has(key) && entries.delete(key) ? id : []));
}

/** Every dependency that is missing or out of range, by its chain from a plugin that was asked for. */
export function breachesOf(entries: Entries): Breach[] {
  const breaches: Breach[] = [];
  const isDependency = (id: string): number => Number(entries.get(id)?.wanted.dependency ?? false);
  let last: string[] = [];
  try {
    dependenciesFirst(
      [...entries.keys()].toSorted((a, b) => isDependency(a) - isDependency(b)),
      (id, chain) => {
        const edges = edgesOf(entries, id);
        last = chain;
        for (const edge of edges) if (!isMet(edge)) breaches.push({ ids: [id, edge.id], error: unmet(chain, edge) });
        return edges.flatMap((edge) => (edge.target ? edge.id : []));
      },
    );
  } catch (error) {
    if (!isPlugportError(error)) throw error;
    breaches.push({ ids: last, error });
  }
  return breaches;
}

/** A breach that was there before, among other plugins, does not stand in the way. */
export function requireWhole(entries: Entries, touched: Set<string>): void {
  const breach = breachesOf(entries).find(({ ids }) => ids.some((id) => touched.has(id)));
  if (breach) throw breach.error;
}

function unmet(chain: string[], { id, range, target }: Edge): PlugportError {
  const link = describeChain(chain, id, range);
  if (target) {
    const message = `${id}@${target.locked.version} does not meet what is asked: ${link}.`;
    return new PlugportError("version-conflict", message, "Give versions that agree in one `plugport install`.");
  }
  const hint = id.startsWith("direct/")
    ? "A direct plugin's dependency is direct too, unless it names a marketplace. Give its source in the same `plugport install`."
    : "Run `plugport sync`.";
  return new PlugportError("dependency-missing", `A dependency is missing: ${link}.`, hint);
}
