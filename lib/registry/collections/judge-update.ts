// Whether an entry takes its origin's new release unasked.
import { LRUCache } from "lru-cache";
import { attempt } from "../../format/attempt.ts";
import type { JudgedState } from "../../format/collections.ts";
import { isPlugportError } from "../../format/errors.ts";
import { leastSighted } from "../access.ts";
import type { Context } from "../registry.ts";
import { compareMove } from "./compare-move.ts";
import type { Curated, Entry } from "./entries.ts";
import { movesBetween, type Move } from "./moves.ts";
import { planUpdate, type Update } from "./plan-update.ts";

/** `until` is when all that would come in is old enough. */
export type Verdict = { entries: Entry[] } | { state: JudgedState; until?: number };

const HOUR_MS = 3_600_000;

/** By the two releases' hashes, so that what waits is not read again each time it is judged. */
const changesWhatRuns = new LRUCache<string, boolean>({ max: 10_000 });

/** Null if a curator's pin or rejection has settled it. */
export async function judgeUpdate({ registry }: Context, curated: Curated, update: Update): Promise<Verdict | null> {
  if (update.replaces.pinned || curated.rejected.has(update.release)) return null;
  // Nothing may come in that someone who has the entry today could not see.
  const context = leastSighted(registry, update.replaces.sightNeeded);
  const entries = await attempt(() => planUpdate(context, curated, update));
  if (isPlugportError(entries)) return { state: "conflict" };
  const moves = movesBetween(curated.entries, entries);
  // Age counts from when this registry first saw a release listed, since a commit can claim any date.
  const seenAt = Math.max(...moves.map(({ to }) => (to ? Date.parse(to.createdAt) : 0)));
  const until = seenAt + curated.collection.waitHours * HOUR_MS;
  for (const move of moves) if (await needsCurator(context, curated, move)) return { state: "review", until };
  return until > Date.now() ? { state: "age", until } : { entries };
}

async function needsCurator({ registry }: Context, { rejected }: Curated, move: Move): Promise<boolean> {
  const { from, to } = move;
  if (from?.pinned || (to && (to.historical || rejected.has(to.release)))) return true;
  const key = [from?.release, from?.status, from?.isVisible, to?.release].join(" ");
  const known = changesWhatRuns.get(key);
  if (known !== undefined) return known;
  const compared = await attempt(() => compareMove(registry.db.read, move, { files: 0, lines: 0 }));
  const answer = isPlugportError(compared) || compared.changesWhatRuns;
  changesWhatRuns.set(key, answer);
  return answer;
}
