// What the registry's resolver and the host's checks share.
import { PlugportError } from "./errors.ts";
import { nameKey, splitId } from "./identity.ts";
import { enforceLimit } from "./limits.ts";
import type { Dependency } from "./model.ts";

/** In lower case. */
export function dependencyId({ marketplace, name }: Dependency, dependant: string): string {
  return nameKey(`${marketplace ?? splitId(dependant).marketplace}/${name}`);
}

/** In a collection, a dependency means the collection's own entry of that name, whichever marketplace it names. */
export function inCollection(dependencies: Dependency[]): Dependency[] {
  return dependencies.map((dependency) => ({ ...dependency, marketplace: null }));
}

/** What a release's own files declare, as it counts where the release came from. */
export function dependenciesAt({ origin }: { origin?: string }, declared: Dependency[]): Dependency[] {
  return origin === undefined ? declared : inCollection(declared);
}

/** Such as "acme/app → acme/lib@^1.0.0". */
export function describeChain(chain: string[], id: string, wanted: string | null = null): string {
  return [...chain, wanted ? `${id}@${wanted}` : id].join(" → ");
}

/** The roots and all that they need, with each dependency before its dependants. `needs` is told how it was reached. */
export function dependenciesFirst(roots: Iterable<string>, needs: (id: string, chain: string[]) => string[]): string[] {
  const ordered = new Set<string>();
  function visit(id: string, chain: string[]): void {
    if (ordered.has(id)) return;
    enforceLimit("nesting", chain.length, `The chain of dependencies to ${id}`);
    if (chain.includes(id)) {
      const message = `These plugins need one another: ${describeChain(chain, id)}.`;
      throw new PlugportError("dependency-cycle", message, "Ask their publisher to break the circle.");
    }
    const onward = [...chain, id];
    for (const needed of needs(id, onward)) visit(needed, onward);
    ordered.add(id);
  }
  for (const root of roots) visit(root, []);
  return [...ordered];
}
