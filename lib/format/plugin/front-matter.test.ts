import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { splitFrontMatter } from "./front-matter.ts";

test("values that strict YAML rejects are read as text, and the rest as YAML", () => {
  expect(
    splitFrontMatter("---\ndescription: Use when: stuck\nargument-hint: [a] [b]\ntools:\n  - Read\n---\nBody"),
  ).toEqual({
    fields: { description: "Use when: stuck", "argument-hint": "[a] [b]", tools: ["Read"] },
    looseKeys: ["description", "argument-hint"],
    body: "Body",
  });
});

test("CRLF and stray spaces around the fences change nothing", () => {
  const fields = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.string(), { minKeys: 1 });
  fc.assert(
    fc.property(fields, (written) => {
      const yaml = stringify(written);
      const expected = { fields: parse(yaml, { schema: "failsafe" }), body: "Body\n", looseKeys: [] };
      expect(splitFrontMatter(`\n--- \n${yaml}---\t\nBody\n`.replaceAll("\n", "\r\n"))).toEqual(expected);
    }),
  );
});

test("any front matter gives plain data and leaves the body whole", () => {
  const piece = fc.constantFrom("a", ": ", "\n", "  ", "- ", "&x ", "*x", "[", "{", '"', "|", "!!", "#", "? ");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
      const parts = splitFrontMatter(`---\n${pieces.join("")}\n---\nBody`);
      expect(JSON.parse(JSON.stringify(parts))).toMatchObject({ body: "Body" });
    }),
  );
});

test("lines that look plain are read just as YAML reads them", () => {
  const piece = fc.constantFrom(
    "a",
    "é",
    "1",
    " ",
    ":",
    "#",
    '"',
    "'",
    "\\",
    "\t",
    "-",
    "[",
    "&",
    "\u00a0",
    "\u2028",
    "\ufeff",
  );
  const line = fc.tuple(fc.constantFrom("a", "b", "true"), fc.array(piece, { maxLength: 5 }), fc.boolean());
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (lines) => {
      const yaml = lines
        .map(([key, pieces, quoted]) => `${key}: ${quoted ? `"${pieces.join("")}"` : pieces.join("")}\n`)
        .join("");
      expect(splitFrontMatter(`---\n${yaml}---\n`)).toEqual(
        splitFrontMatter(`---\n# A comment is not plain.\n${yaml}---\n`),
      );
    }),
    { numRuns: 3000 },
  );
});
