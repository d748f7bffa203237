import * as fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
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
      const yaml = dump(written);
      const expected = { fields: { ...written }, body: "Body\n", looseKeys: [] };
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

test("a stray margin loses no key, and nesting or aliases past the limit are read as text", () => {
  expect(splitFrontMatter("---\n a: use: this\n allowed-tools: Bash\n---\n").fields).toEqual({
    a: "use: this",
    "allowed-tools": "Bash",
  });
  for (const value of ["[".repeat(10_000), `\n ${"- ".repeat(10_000)}`, `[&x [1], ${"*x, ".repeat(100)}]`])
    expect(splitFrontMatter(`---\nname: n\na: ${value}\n---\n`)).toMatchObject({
      fields: { name: "n" },
      looseKeys: ["a"],
    });
});
