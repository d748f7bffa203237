import { distance } from "fastest-levenshtein";
import { quote } from "./text.ts";

const LONGEST = 64;
/** What people call these keys elsewhere. A source with such a key is not pinned, though it looks it. */
const OTHER_WORDS = new Map(
  Object.entries({
    commit: "sha",
    rev: "sha",
    branch: "ref",
    tag: "ref",
    dir: "path",
    directory: "path",
    cmd: "command",
  }),
);

/** The known word that a typed one most likely stands for. Letter case, spaces, hyphens and underscores count for nothing. */
export function nearest(typed: string, known: Iterable<string>): string | null {
  if (typed.length > LONGEST) return null;
  const word = plain(typed);
  let best: { name: string | null; edits: number } = {
    name: null,
    edits: word.length > 7 ? 3 : word.length > 2 ? 2 : 1,
  };
  for (const name of known) {
    if (name === OTHER_WORDS.get(word)) return name;
    // Separators make up for some of a difference in length, but not for this much.
    if (Math.abs(name.length - typed.length) > 4) continue;
    const other = plain(name);
    const edits = Math.min(distance(word, other), isSwapped(word, other) ? 1 : Infinity);
    if (edits < best.edits) best = { name, edits };
  }
  return best.name;
}

export function isOneSlipFrom(word: string, other: string): boolean {
  return distance(word, other) === 1 || isSwapped(word, other);
}

/** A hint that offers the nearest word, or else the given one. */
export function didYouMean(typed: string, known: Iterable<string>, otherwise: string): string {
  const name = nearest(typed, known);
  return name === null ? otherwise : `Did you mean ${quote(name)}?`;
}

function plain(word: string): string {
  return word.toLowerCase().replaceAll(/[\s_-]/g, "");
}

/** Two neighbouring letters in the wrong order are one slip, not two. */
function isSwapped(word: string, other: string): boolean {
  if (word.length !== other.length) return false;
  const at = word.split("").findIndex((letter, index) => letter !== other[index]);
  return at >= 0 && word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2) === other;
}
