import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isPlugportError } from "./errors.ts";
import { formatSource, parseSource, sourceOrigin } from "./source.ts";

test.each([
  ["acme/tools", "github:acme/tools"],
  ["  GitHub:acme/tools@v1.0\r\n", "github:acme/tools@v1.0"],
  ["acme/tools.git#feature/x", "github:acme/tools@feature/x"],
  ["github.com/acme/tools", "github:acme/tools"],
  ["https://github.com/acme/tools/", "github:acme/tools"],
  ["https://github.com/acme/tools?tab=readme-ov-file#readme", "github:acme/tools"],
  ["https://www.github.com/acme/tools.git", "github:acme/tools"],
  ["https://github.com/acme/tools/tree/main", "github:acme/tools@main"],
  ["https://github.com/acme/tools/tree/main/market", "git-subdir+https://github.com/acme/tools.git@main:market"],
  ["git@github.com:acme/tools.git", "git+git@github.com:acme/tools.git"],
  ["git+ssh://git@example.com:2222/tools.git", "git+ssh://git@example.com:2222/tools.git"],
  ["git+ssh://git@example.com/tools.git@trunk", "git+ssh://git@example.com/tools.git@trunk"],
  ["https://team@example.com/org/_git/tools", "git+https://example.com/org/_git/tools"],
  ["git+file:///srv/tools@main", "git+file:///srv/tools@main"],
  ["git-subdir+http://example.com:8080/x.git@main:./a/b/", "git-subdir+http://example.com:8080/x.git@main:a/b"],
  ["git-subdir+git@example.com:x.git@main:a", "git-subdir+git@example.com:x.git@main:a"],
  ["/srv/my tools/", "/srv/my tools"],
  ["builtin:", "builtin:"],
])("%j means %s", (typed, canonical) => {
  expect(formatSource(parseSource(typed))).toBe(canonical);
});

test.each([
  "",
  "tools",
  "./relative",
  "npm:../tools",
  "npm:tools?registry=file:///x",
  "ext::sh -c id",
  "git+--upload-pack=id",
  "git+ssh://-oProxyCommand=id/x",
  "github:acme/tools@--upload-pack=id",
  "github:acme/tools@a:b",
  "github:acme/tools@",
  "git-subdir+https://example.com/x.git@main:../up",
  "ftp://example.com/x.git",
  "acme/to\nols",
])("%j is refused with a hint", (typed) => {
  expect(() => parseSource(typed)).toThrow(
    expect.objectContaining({ code: "invalid-source", hint: expect.stringMatching(/\w/) }),
  );
});

test("a login is kept apart, and appears in no text", () => {
  const source = parseSource("https://ci:s3cr%40t@example.com/x.git@main");
  expect(source).toMatchObject({
    url: "https://example.com/x.git",
    ref: "main",
    login: { username: "ci", password: "s3cr@t" },
  });
  for (const typed of ["https://ci:s3cret@example.com/x.git@-bad", "ssh://ci:s3cret@example.com/x.git"]) {
    expect(() => parseSource(typed)).toThrow(
      expect.objectContaining({ message: expect.not.stringContaining("s3cret") }),
    );
  }
});

test("every spelling of one repository has one origin", () => {
  const origins = (...typed: string[]) => new Set(typed.map((text) => sourceOrigin(parseSource(text)))).size;
  expect(
    origins("acme/tools", "github:Acme/Tools@v2", "git@github.com:acme/tools.git", "https://github.com/acme/tools"),
  ).toBe(1);
  expect(origins("/srv/tools", "file:///srv/tools", "file:///srv/tools/.git")).toBe(1);
  expect(origins("acme/tools", "acme/other", "git-subdir+https://github.com/acme/tools.git@main:sub")).toBe(3);
});

test("any text is refused clearly, or reads the same when written out again", () => {
  const piece = fc.constantFrom(
    "https://",
    "ssh://",
    "git@",
    "example.com",
    "/",
    "a",
    "b.git",
    "@",
    ":",
    "#",
    "..",
    "-",
    "%",
    " ",
    "8080",
  );
  const prefix = fc.constantFrom("", "git+", "github:", "git+https://example.com/", "git-subdir+https://example.com/");
  fc.assert(
    fc.property(prefix, fc.array(piece, { maxLength: 8 }), (start, pieces) => {
      let source;
      try {
        source = parseSource(start + pieces.join(""));
      } catch (error) {
        expect(isPlugportError(error)).toBe(true);
        return;
      }
      expect(formatSource(parseSource(formatSource(source)))).toBe(formatSource(source));
    }),
    { numRuns: 3000 },
  );
});
