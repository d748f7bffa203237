import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn, readIfThere } from "../disk.ts";
import { ageOf, claimName, isClaimantRunning, untilUnlocked } from "../state/claims.ts";
import { inStore, LEASES } from "./layout.ts";

/** A process's hold on the store, which ends with the process at the latest. */
export interface Lease {
  /** Keeps `gc` from these releases, by their hex hashes, and sets of packages, by their keys. */
  hold(names: string[]): Promise<void>;
  /** A path that is not in use yet, on the store's own file system. */
  stagingPath(): string;
  end(): void;
}

const HELD = "held";
/** How long another machine's lease counts. */
const FOREIGN_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

/** Writes nothing until it is used. */
export function openLease(home: string): Lease {
  const folder = inStore(home, LEASES, claimName());
  const held = new Set<string>();
  let paths = 0;
  let isOpen = false;

  function open(): string {
    if (isOpen) return folder;
    for (const path of leasesIn(home).lapsed) rmSync(path, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    isOpen = true;
    return folder;
  }

  return {
    async hold(names) {
      const added = names.filter((name) => !held.has(name));
      if (added.length === 0) return;
      appendFileSync(join(open(), HELD), `${added.join("\n")}\n`);
      // A collection that began before this line was written may be taking them away right now.
      await untilUnlocked(home);
      for (const name of added) held.add(name);
    },
    stagingPath: () => join(open(), String(paths++)),
    end() {
      if (isOpen) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export function leasesIn(home: string): { running: string[]; lapsed: string[] } {
  const leases = { running: new Array<string>(), lapsed: new Array<string>() };
  for (const name of namesIn(inStore(home, LEASES))) {
    const path = inStore(home, LEASES, name);
    leases[(isClaimantRunning(name) ?? ageOf(path) < FOREIGN_LIFE_MS) ? "running" : "lapsed"].push(path);
  }
  return leases;
}

export function heldBy(lease: string): string[] {
  return readIfThere(join(lease, HELD))?.toString().split("\n") ?? [];
}
