import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePluginRequest, requestedVersionInQuery } from "./identity.ts";
import { versionCandidates } from "./version.ts";

test.each([
  ["acme/p", "acme", "p", null],
  [" acme/p@v1.2.0 ", "acme", "p", "1.2.0"],
  ["p@acme", "acme", "p", null],
  ["p@1102tools", "1102tools", "p", null],
  ["p@acme@1.2.0+ab12cd34", "acme", "p", "1.2.0+ab12cd34"],
  ["p", null, "p", null],
  ["p@1.2.0-rc.1", null, "p", "1.2.0-rc.1"],
])("%j asks for %s, %s, %s", (typed, marketplace, name, version) => {
  expect(parsePluginRequest(typed)).toEqual({ marketplace, name, version });
});

test.each(["^1.2.0", "~1.2", "1.x", "1.2", "1", "latest", "*", ""])("@%s is refused as not exact", (version) => {
  for (const id of ["p", "acme/p"]) {
    expect(() => parsePluginRequest(`${id}@${version}`)).toThrow(
      expect.objectContaining({ code: "version-not-exact" }),
    );
  }
});

test.each(["", "a/b/c", "../p", "a/..", "./p", "a b", "@acme"])("%j is not an id", (typed) => {
  expect(() => parsePluginRequest(typed)).toThrow(expect.objectContaining({ code: "invalid-plugin-id" }));
});

test("a space in a query's version is a plus", () => {
  expect(requestedVersionInQuery("1.0.0 ab12cd34")).toBe("1.0.0+ab12cd34");
});

test("every version string that a registry can assign can be asked for", () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9-]{0,8}$/);
  const declared = fc.option(
    fc
      .tuple(fc.nat(), fc.nat(), fc.nat(), fc.option(word), fc.option(word))
      .map(([a, b, c, pre, build]) => `${a}.${b}.${c}${pre ? `-${pre}` : ""}${build ? `+${build}` : ""}`),
  );
  fc.assert(
    fc.property(word, word, declared, (marketplace, name, version) => {
      for (const assigned of versionCandidates(version, `sha256:${"0f".repeat(32)}`)) {
        expect(parsePluginRequest(`${marketplace}/${name}@${assigned}`)).toEqual({
          marketplace,
          name,
          version: assigned,
        });
      }
    }),
  );
});
