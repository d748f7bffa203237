import { PlugportError } from "../../../format/errors.ts";
import type { Scope } from "../../types.ts";
import { matchPlugin, notInstalled, type Named } from "./match-plugin.ts";
import { readStates } from "./read-state.ts";
import { isLocked, type Entry, type LockedEntry, type State } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export interface Found {
  state: State;
  entry: Entry;
}

export async function locatePlugin(workspace: Workspace, typed: string, scope?: Scope): Promise<Found> {
  return findPlugin(await readStates(workspace, scope), typed);
}

export function findPlugin(states: State[], typed: string): Found {
  const all = installedIn(states);
  const [found] = matchPlugin(all, typed);
  if (found) return found;
  throw notInstalled(all, typed, states.length > 1 ? "" : ` in the ${states[0]?.scope} scope`);
}

/** Of one id in both scopes, only the one that counts. */
export function installedIn(states: State[]): (Found & Named)[] {
  const ranked = states.toReversed().toSorted((a, b) => Number(a.trusted ?? false) - Number(b.trusted ?? false));
  const all = ranked.flatMap((state) =>
    Array.from(
      state.plugins,
      ([key, entry]) => [key, { id: entry.id, version: entry.locked?.version, state, entry }] as const,
    ),
  );
  return [...new Map(all).values()];
}

export function requireLocked(entry: Entry): LockedEntry {
  if (isLocked(entry)) return entry;
  throw new PlugportError("not-locked", `${entry.id} is in plugport.json but not in plugport.lock.`, SYNC_HINT);
}

export const SYNC_HINT = "Run `plugport sync`.";
