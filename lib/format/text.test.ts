import { expect, test } from "vitest";
import { revealControls } from "./text.ts";

test.each([
  ["r\u00adm", "r\\u{ad}m"],
  ["a\u200db\ufe00", "a\\u{200d}b\\u{fe00}"],
  ["\u001b[2J\u202e", "\\u{1b}[2J\\u{202e}"],
  ["é\ufe00\ufe01\ufe02", "é\ufe00\ufe01\\u{fe02}"],
])("what hides in %j is spelled out", (text, shown) => expect(revealControls(text)).toBe(shown));

test.each(["❤️‍🔥", "👩‍💻", "1️⃣", "می‌خواهم", "a\tb\n"])("%j is left as it is", (text) =>
  expect(revealControls(text)).toBe(text),
);
