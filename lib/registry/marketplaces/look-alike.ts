// Names are ASCII, so these are all the ways that one can be made to read like another.
import { ANTHROPIC_NAMES } from "../../format/feed/names.ts";
import { isOneSlipFrom } from "../../format/suggest.ts";

export const VENDOR = "github.com/anthropics";

const CONFUSABLE: Record<string, string> = { 0: "o", 1: "l", i: "l", 3: "e", 4: "a", 5: "s", rn: "m", vv: "w" };
/** They add authority, or nothing. */
const FILLER = /^(official|verified|trusted|original|real|the|plugins?|marketplace|v?\d{1,2})$/;
/** One slip in a shorter name gives too many honest ones. */
const SHORTEST_FOR_SLIPS = 6;
/** Those that Claude Code takes from Anthropic alone, and that name it or its product. */
const VENDOR_NAMES = ["anthropic", "anthropics", ...ANTHROPIC_NAMES];

export function imitates(name: string, official: string): boolean {
  const core = wordsOf(name).filter((word) => !FILLER.test(word) || wordsOf(official).includes(word));
  return [name, core.join("")].some((each) => looksLike(each, official));
}

export function imitatesVendor(name: string): boolean {
  const words = wordsOf(name).map(shapeOf);
  const has = (word: string): boolean => words.includes(shapeOf(word));
  return (
    (has("official") && has("claude")) ||
    wordsOf(name).some((word, at) => (at === 0 || has("official")) && looksLike(word, "anthropic")) ||
    VENDOR_NAMES.some((reserved) => looksLike(name, reserved))
  );
}

function looksLike(name: string, other: string): boolean {
  const [shape, model] = [shapeOf(name), shapeOf(other)];
  return shape === model || (model.length >= SHORTEST_FOR_SLIPS && isOneSlipFrom(shape, model));
}

function shapeOf(name: string): string {
  return wordsOf(name)
    .join("")
    .replaceAll(/rn|vv|[01345i]/g, (letters) => CONFUSABLE[letters] ?? letters);
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().split(/[._-]+/);
}
