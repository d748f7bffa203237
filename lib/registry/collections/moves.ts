import type { EntryMove } from "../../format/collections.ts";
import { byOrigin, type Entry } from "./entries.ts";

export type Move = { from: Entry | null; to: Entry } | { from: Entry; to: null };

const STEPS_KEPT = 20;
const COMPANIONS_KEPT = 100;

export function movesBetween(before: Entry[], after: Entry[]): Move[] {
  const [was, is] = [new Set(before), new Set(after)];
  const changed = after.filter((entry) => !was.has(entry));
  const successorOf = byOrigin(changed);
  const pairs = before
    .filter((entry) => !is.has(entry))
    .map((from): Move => {
      const to = successorOf(from.origin);
      return to ? { from, to } : { from, to: null };
    });
  const continued = new Set(pairs.map(({ to }) => to));
  return [
    ...pairs.filter(({ from, to }) => from?.releaseId !== to?.releaseId),
    ...changed.filter((to) => !continued.has(to)).map((to) => ({ from: null, to })),
  ];
}

export function describeMove({ from, to }: Move): EntryMove {
  const { name, origin } = to ?? from;
  return { name, origin, from: from?.version ?? null, to: to?.version ?? null };
}

/** Notes where each entry that moves has come from, so that a rollback can return there. A rename alone is no step. */
export function withHistory(before: Entry[], after: Entry[]): Entry[] {
  const moves = movesBetween(before, after).filter(({ from, to }) => from?.release !== to?.release);
  const left = moves.flatMap(({ from }) => from?.releaseId ?? []);
  const origins = new Map(moves.map(({ from, to }) => [to, from]));
  return after.map((entry) => {
    const from = origins.get(entry);
    if (!from) return entry;
    const step = [from.releaseId, ...left.filter((id) => id !== from.releaseId).slice(0, COMPANIONS_KEPT)];
    return { ...entry, history: [step, ...entry.history].slice(0, STEPS_KEPT) };
  });
}
