import { PlugportError } from "../../format/errors.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import type { Dependency, InstallSpec } from "../../format/model.ts";
import { inRange } from "../../format/range.ts";
import type { LockedPlugin } from "../../format/stored.ts";
import { idsOf } from "./resolve-specs.ts";
import type { State } from "./state.ts";

interface Arrival {
  id: string;
  spec: InstallSpec;
  locked: LockedPlugin;
}

/** What was asked for and what its verified files depend on. Whatever else a registry sent along is left out. */
export function onlyNeeded<T extends Arrival>(arrivals: T[], isAsked: (arrival: T) => boolean): T[] {
  const byId = new Map(arrivals.flatMap((arrival) => idsOf(arrival.spec).map((id) => [id, arrival])));
  const needed = new Set(arrivals.filter(isAsked));
  for (const { id, locked } of needed) {
    for (const dependency of locked.dependencies) {
      const found = byId.get(keyOf(dependency, id));
      if (found) needed.add(found);
    }
  }
  return arrivals.filter((arrival) => needed.has(arrival));
}

/** Refuses a version that a plugin which stays in the project cannot work with. */
export function checkDependants({ plugins }: State, arrivals: Arrival[]): void {
  const versions = new Map(arrivals.flatMap(({ spec, locked }) => idsOf(spec).map((id) => [id, locked.version])));
  for (const [key, { id, locked }] of plugins) {
    if (!locked || versions.has(key)) continue;
    for (const dependency of locked.dependencies) {
      const needed = keyOf(dependency, id);
      const [version, { range }] = [versions.get(needed), dependency];
      if (version === undefined || range === null || inRange(version, range)) continue;
      throw new PlugportError(
        "version-conflict",
        `${id} needs ${needed}@${range}, so ${version} was not installed.`,
        `Name a version that fits, install ${id} in the same command, or uninstall it first.`,
      );
    }
  }
}

function keyOf({ marketplace, name }: Dependency, dependant: string): string {
  return nameKey(`${marketplace ?? splitId(dependant).marketplace}/${name}`);
}
