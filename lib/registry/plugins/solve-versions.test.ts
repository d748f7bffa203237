import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inRange } from "../../format/range.ts";
import { solveVersions, type Want } from "./solve-versions.ts";

type Universe = Record<string, { version: string; needs: [string, string][] }[]>;

const wantOf = (id: string, range: string | null = null, chain: string[] = []): Want => ({
  id,
  version: null,
  range,
  chain,
});

/** Each plugin's releases are listed best first. */
async function solve(universe: Universe, roots: string[]) {
  const chosen = await solveVersions(
    roots.map((id) => wantOf(id)),
    {
      async *candidates([{ id }], fits) {
        for (const release of universe[id]) if (fits(release.version)) yield release;
      },
      wantsOf: async ({ needs }: Universe[string][number], chain) =>
        needs.map(([id, range]) => wantOf(id, range, chain)),
      mayGiveWay: (id) => id !== "app",
    },
  );
  return Object.fromEntries(Array.from(chosen, ([id, { version }]) => [id, version]));
}

test("it finds versions that agree whenever trying every combination does", async () => {
  const names = ["a", "b", "c", "d"];
  const versions = ["3.0.0", "2.0.0", "1.0.0"];
  const needs = (from: string[]) =>
    fc.array(fc.tuple(fc.constantFrom(...from), fc.constantFrom("*", "1", "2", "3", "<3", ">1")), { maxLength: 3 });
  const releases = fc.tuple(
    ...versions.map((version) => fc.record({ version: fc.constant(version), needs: needs(names) })),
  );
  const app = needs(names).map((own) => [{ version: "1.0.0", needs: own }]);
  const combinations = names.reduce(
    (all, name) => all.flatMap((each) => versions.map((version) => ({ ...each, [name]: version }))),
    [{ app: "1.0.0" }],
  );
  await fc.assert(
    fc.asyncProperty(fc.record({ app, a: releases, b: releases, c: releases, d: releases }), async (universe) => {
      const holds = (picked: Record<string, string>) => {
        const reached = new Set(["app"]);
        for (const id of reached) {
          for (const [needed, range] of universe[id].find(({ version }) => version === picked[id]).needs) {
            if (!inRange(picked[needed], range)) return false;
            reached.add(needed);
          }
        }
        return true;
      };
      const found = await solve(universe, ["app"]).then(holds, ({ code }) => code);
      expect(found).toBe(combinations.some(holds) || "version-conflict");
    }),
    { numRuns: 1500 },
  );
});

test("a plugin keeps its best release if another's range is all that must move", async () => {
  const universe: Universe = {
    lib: [
      { version: "2.0.0", needs: [] },
      { version: "1.0.0", needs: [] },
    ],
    ui: [
      { version: "2.0.0", needs: [["lib", "1"]] },
      { version: "1.0.0", needs: [] },
    ],
  };
  for (const roots of [
    ["lib", "ui"],
    ["ui", "lib"],
  ])
    expect(await solve(universe, roots)).toEqual({ lib: "1.0.0", ui: "2.0.0" });
});

test("a conflict among a few is found without trying the combinations of all the others", async () => {
  const others = Array.from({ length: 200 }, (_, n) => `p${n}`);
  const releases = ["3.0.0", "2.0.0", "1.0.0"].map((version) => ({ version, needs: [] }));
  const universe: Universe = {
    ...Object.fromEntries([...others, "lib"].map((id) => [id, releases])),
    one: [{ version: "1.0.0", needs: [["lib", "1"]] }],
    two: [{ version: "1.0.0", needs: [["lib", "2"]] }],
  };
  await expect(solve(universe, ["lib", ...others, "one", "two"])).rejects.toThrow("one → lib@1; two → lib@2");
});
