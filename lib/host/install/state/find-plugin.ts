import { PlugportError } from "../../../format/errors.ts";
import { nameKey, splitId } from "../../../format/identity.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { quote, shellWord } from "../../../format/text.ts";
import type { Scope } from "../../types.ts";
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

/** By whole id, then whole name, then a prefix of either. The first two may end in the installed version. */
export function findPlugin(states: State[], typed: string): Found {
  const key = nameKey(typed);
  // Of one id in both scopes, the one that counts comes last.
  const ranked = states.toReversed().toSorted((a, b) => Number(a.trusted ?? false) - Number(b.trusted ?? false));
  const all = new Map(ranked.flatMap((state) => Array.from(state.plugins, ([id, entry]) => [id, { state, entry }])));
  const isKey = (text: string, id: string): boolean =>
    key === text || key === nameKey(`${text}@${all.get(id)?.entry.locked?.version}`);
  const tests: ((id: string, name: string) => boolean)[] = [
    (id, name) => isKey(id, id) || isKey(`${name}@${splitId(id).marketplace}`, id),
    (id, name) => isKey(name, id),
    (id, name) => key !== "" && (id.startsWith(key) || name.startsWith(key)),
  ];
  for (const test of tests) {
    const [first, ...others] = [...all].filter(([id]) => test(id, splitId(id).name)).map(([, found]) => found);
    if (!first) continue;
    if (others.length === 0) return first;
    const ids = [first, ...others].map(({ entry }) => entry.id).toSorted();
    const message = `${quote(typed)} matches several installed plugins.`;
    throw new PlugportError("ambiguous-plugin", message, `Name one of them: ${ids.join(", ")}.`);
  }
  const names = Array.from(all.keys(), (id) => (key.includes("/") ? id : splitId(id).name));
  const where = states.length > 1 ? "" : ` in the ${states[0]?.scope} scope`;
  const otherwise = /@v?\d+\.\d/.test(key)
    ? `To move to that version, run \`plugport install ${shellWord(typed)}\`.`
    : "See `plugport list --all`.";
  const hint = didYouMean(key, names, otherwise);
  throw new PlugportError("not-installed", `${quote(typed)} is not installed${where}.`, hint);
}

export function requireLocked(entry: Entry): LockedEntry {
  if (isLocked(entry)) return entry;
  throw new PlugportError("not-locked", `${entry.id} is in plugport.json but not in plugport.lock.`, SYNC_HINT);
}

export const SYNC_HINT = "Run `plugport sync`.";
