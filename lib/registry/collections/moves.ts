import type { EntryMove } from "../../format/collections.ts";
import { byOrigin, type Entry } from "./entries.ts";

export type Move = { from: Entry | null; to: Entry } | { from: Entry; to: null };

const STEPS_KEPT = 20;

export function movesBetween(before: Entry[], after: Entry[]): Move[] {
  const successorOf = byOrigin(after);
  const pairs = before.map((from): Move => {
    const to = successorOf(from.origin);
    return to ? { from, to } : { from, to: null };
  });
  const continued = new Set(pairs.map(({ to }) => to));
  return [
    ...pairs.filter(({ from, to }) => from?.releaseId !== to?.releaseId),
    ...after.filter((to) => !continued.has(to)).map((to) => ({ from: null, to })),
  ];
}

export function describeMove({ from, to }: Move): EntryMove {
  const { name, origin } = to ?? from;
  return { name, origin, from: from?.version ?? null, to: to?.version ?? null };
}

/** Notes where each entry that moves has come from, so that a rollback can return there. */
export function withHistory(before: Entry[], after: Entry[]): Entry[] {
  const moves = movesBetween(before, after);
  const left = moves.flatMap(({ from }) => from?.releaseId ?? []);
  return eachMoved(after, moves, (from, to) => ({
    history: [[...new Set([from.releaseId, ...left])], ...to.history].slice(0, STEPS_KEPT),
    rejected: to.rejected,
  }));
}

/** What a rollback leaves is rejected, or following would take it again. */
export function withHistoryUndone(before: Entry[], after: Entry[]): Entry[] {
  return eachMoved(after, movesBetween(before, after), (from, to) => ({
    history: to.history.slice(to.history.findIndex(([id]) => id === to.releaseId) + 1),
    rejected: [...to.rejected, from.release],
  }));
}

function eachMoved(
  entries: Entry[],
  moves: Move[],
  change: (from: Entry, to: Entry) => Pick<Entry, "history" | "rejected">,
): Entry[] {
  const origins = new Map(moves.map(({ from, to }) => [to, from]));
  return entries.map((entry) => {
    const from = origins.get(entry);
    if (!from) return entry;
    const { history, rejected } = change(from, entry);
    return { ...entry, history, rejected: [...new Set(rejected)].filter((hash) => hash !== entry.release) };
  });
}
