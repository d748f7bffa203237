// Picks one release of each plugin so that every range is met. A dead end names the choices that led to it, and the
// search goes straight back to the latest of those, so that unrelated plugins are never tried in combination.
import { setImmediate as yieldToRequests } from "node:timers/promises";
import { describeChain } from "../../format/dependencies.ts";
import { PlugportError } from "../../format/errors.ts";
import { enforceLimit } from "../../format/limits.ts";
import { inRange } from "../../format/range.ts";

/** Something that wants a plugin: the request itself, or the last plugin of the chain. Ids are in lower case. */
export interface Want {
  id: string;
  version: string | null;
  range: string | null;
  chain: string[];
  /** Says in messages where a want with no chain comes from. */
  origin?: string;
}

export interface Catalog<Release> {
  /** The releases that `fits` accepts, best first. */
  candidates(wants: Want[], fits: (version: string) => boolean): AsyncIterable<Release>;
  wantsOf(release: Release, chain: string[]): Promise<Want[]>;
  /** Whether an older release of it may be taken because the best one's own dependencies cannot be met. */
  mayGiveWay(id: string): boolean;
}

interface DeadEnd {
  error: PlugportError;
  /** For each plugin whose chosen version was refused, the wants that refused it. */
  refused: Map<string, Want[]>;
  /** The plugins whose dependencies took part. */
  dependants: Set<string>;
}

const STEPS_AT_ONCE = 200;

export async function solveVersions<Release extends { version: string }>(
  roots: Want[],
  catalog: Catalog<Release>,
): Promise<Map<string, Release>> {
  const chosen = new Map<string, Release>();
  const queue: Want[] = [];
  const wantsById = new Map<string, Want[]>();
  let [steps, nextPause] = [0, STEPS_AT_ONCE];

  function spend(count: number): void {
    enforceLimit("resolverSteps", (steps += count), "Finding versions that agree");
  }

  function meets(version: string, want: Want): boolean {
    spend(1);
    if (want.version !== null) return version === want.version;
    return want.range === null || inRange(version, want.range);
  }

  function push(wants: Want[]): void {
    spend(wants.length);
    for (const want of wants) {
      queue.push(want);
      const known = wantsById.get(want.id);
      if (known) known.push(want);
      else wantsById.set(want.id, [want]);
    }
  }

  async function solveFrom(start: number, givesWay: boolean): Promise<DeadEnd | null> {
    for (let at = start, want = queue[at]; want; want = queue[++at]) {
      if (steps >= nextPause) {
        await yieldToRequests();
        nextPause = steps + STEPS_AT_ONCE;
      }
      const wants = wantsById.get(want.id) ?? [];
      const earlier = chosen.get(want.id);
      if (!earlier) return choose(want, [...wants], at, givesWay);
      if (meets(earlier.version, want)) continue;
      spend(wants.length);
      return { error: conflict(want, wants), refused: new Map([[want.id, [want]]]), dependants: new Set(want.chain) };
    }
    return null;
  }

  async function choose(want: Want, wants: Want[], at: number, givesWay: boolean): Promise<DeadEnd | null> {
    const { id, chain } = want;
    enforceLimit("nesting", chain.length, `The chain of dependencies to ${id}`);
    const refused = new Map<string, Want[]>();
    const dependants = new Set(wants.flatMap((each) => each.chain));
    let error: PlugportError | undefined;
    const isWorthTrying = (version: string): boolean =>
      !error ||
      (givesWay && dependants.has(id) && catalog.mayGiveWay(id)) ||
      (refused.get(id) ?? []).some((each) => meets(version, each));

    const fits = (version: string): boolean => wants.every((each) => meets(version, each)) && isWorthTrying(version);
    for await (const release of catalog.candidates(wants, fits)) {
      const length = queue.length;
      chosen.set(id, release);
      push(await catalog.wantsOf(release, [...chain, id]));
      const deadEnd = await solveFrom(at + 1, givesWay);
      if (!deadEnd) return null;
      chosen.delete(id);
      for (const dropped of queue.splice(length)) wantsById.get(dropped.id)?.pop();
      if (!deadEnd.refused.has(id) && !deadEnd.dependants.has(id)) return deadEnd;
      error = deadEnd.error;
      spend(deadEnd.refused.size + deadEnd.dependants.size);
      for (const [other, by] of deadEnd.refused) refused.set(other, [...(refused.get(other) ?? []), ...by]);
      for (const dependant of deadEnd.dependants) dependants.add(dependant);
    }
    refused.delete(id);
    dependants.delete(id);
    return { error: error ?? conflict(want, wants), refused, dependants };
  }

  push(roots);
  // Only if ranges alone settle nothing does a dependency give way, so the order of asking cannot cost it its best release.
  const deadEnd = await solveFrom(0, false);
  if (deadEnd && (await solveFrom(0, true))) throw deadEnd.error;
  return chosen;
}

export function describeWant({ id, version, range, chain, origin }: Want): string {
  return describeChain(chain, id, version ?? range) + (origin ? ` (${origin})` : "");
}

function conflict({ id }: Want, wants: Want[]): PlugportError {
  const reasons = new Set(wants.filter(({ version, range }) => version ?? range).map(describeWant));
  return new PlugportError(
    "version-conflict",
    `No release of ${id} meets all that is asked: ${[...reasons].join("; ")}.`,
    "Name versions that agree, as ID@VERSION, and give plugins that must move together in one command.",
  );
}
