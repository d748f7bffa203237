import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isPlugportError } from "../errors.ts";
import { parseJson } from "./parse-json.ts";

const parse = (text: string | Buffer) => parseJson(Buffer.from(text), "f.json");

test("a BOM and CRLF change neither the value nor its place", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
      const clean = JSON.stringify({ first: value, last: 1 }, null, 2);
      const saved = parse(`\ufeff${clean.replaceAll("\n", "\r\n")} \r\n`);
      expect(saved.value).toEqual(JSON.parse(clean));
      expect(saved.get("last").place).toEqual({
        file: "f.json",
        line: clean.split("\n").length - 1,
        column: 11,
        found: "1",
      });
    }),
  );
});

test.each([
  ['{\n  "a": 1,\n}', 3, 1],
  ['{\n  // note\n  "a": 1\n}', 2, 3],
  ["{ 'a': 1 }", 1, 3],
  ["", 1, 1],
])("%j is refused at %i:%i", (text, line, column) => {
  expect(() => parse(text)).toThrow(
    expect.objectContaining({ code: "invalid-json", place: expect.objectContaining({ file: "f.json", line, column }) }),
  );
});

test("UTF-16 is refused with the encoding to use", () => {
  expect(() => parse(Buffer.from("\ufeff{}", "utf16le"))).toThrow(
    expect.objectContaining({ hint: expect.stringContaining("UTF-8") }),
  );
});

test("nesting past the limit is refused by name, in valid and in broken JSON", () => {
  expect(parse("[".repeat(64) + "]".repeat(64)).exists).toBe(true);
  for (const text of ["[".repeat(65) + "]".repeat(65), "[".repeat(500_000)])
    expect(() => parse(text)).toThrow(/nesting may reach 64/);
});

test("any bytes give a value or a coded error", () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        fc.json().map((json) => Buffer.from(json.slice(0, -1))),
      ),
      (bytes) => {
        try {
          parseJson(bytes, "f.json");
        } catch (error) {
          expect(isPlugportError(error)).toBe(true);
        }
      },
    ),
  );
});

test("every value and key is found where it is written", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom(0, 2, "\t"), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const from = ({ line, column }) => text.split("\n")[line - 1].slice(column - 1);
      const check = (node) => {
        const opening =
          typeof node.value === "object" && node.value ? JSON.stringify(node.value)[0] : JSON.stringify(node.value);
        expect(from(node.place).startsWith(opening)).toBe(true);
        for (const [key, child] of node.entries())
          expect(from(child.keyPlace).startsWith(JSON.stringify(key))).toBe(true);
        (Array.isArray(node.value) ? node.items() : node.entries().map(([, child]) => child)).forEach(check);
      };
      check(parse(text));
    }),
  );
});

test("millions of tiny values are refused before they are built", () => {
  expect(() => parse(`[${"{},".repeat(1_000_001)}0]`)).toThrow(/may hold 2,000,000 values/);
  expect(parse(JSON.stringify(['"[{,'.repeat(600_000)])).exists).toBe(true);
});
