import * as fc from "fast-check";
import { expect, test } from "vitest";
import { registryWith } from "../../testing/registry.ts";
import { folderOf, guardOf, MANIFEST, marketplaceOf } from "../../testing/repository.ts";

const described = (description: string, category?: string) => ({
  [MANIFEST]: { name: "p", version: "1.0.0", description, category },
});

async function searchable() {
  const registry = await registryWith({
    "code-review-review": described("Code review, code review and more code review", "Quality"),
    "code-review": { ...described("Reads a diff", "quality"), ...guardOf(["true"]) },
    compiler: {
      ...described("Builds C++ at the café", "tools"),
      "skills/linking/SKILL.md": "---\ndescription: Untangles symbols\n---\n",
    },
  });
  const names = async (q: string) =>
    (await registry.get(`/plugins?q=${encodeURIComponent(q)}`)).plugins.map(({ name }: { name: string }) => name);
  return { ...registry, names };
}

test("words match by stem, prefix and component, and an exact name comes first", async () => {
  const { names, get } = await searchable();
  for (const q of ["code-review", "Code Review", "acme/code-review"])
    expect(await names(q), q).toEqual(["code-review", "code-review-review"]);
  for (const q of ["building", "compi", "cafe", "linking", "symbol", "builds c++", "c++"])
    expect(await names(q), q).toEqual(["compiler"]);
  for (const q of ["absent", "++", "diff café"]) expect(await names(q), q).toEqual([]);
  expect((await get("/plugins?q=diff")).plugins[0].runs).toEqual({ hook: 1 });
});

test("of two plugins with the name asked for, the more trusted comes first", async () => {
  const { add, get } = await searchable();
  await add(
    folderOf(marketplaceOf({ "code-review": described("Many other words that water it down") }, { name: "ours" })),
    { trust: "official" },
  );
  expect((await get("/plugins?q=code-review")).plugins[0].id).toBe("ours/code-review");
});

test("no text makes a search fail", async () => {
  const { anonymous } = await searchable();
  const syntax = fc
    .array(fc.constantFrom('"', "*", "(", "NEAR", " OR ", "name:", "-", "^", "'", "\0", "%", "\u0301"))
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.oneof(syntax, fc.string({ unit: "grapheme" })), async (q) => {
      expect((await anonymous("GET", `/plugins?q=${encodeURIComponent(q)}`)).status).toBe(200);
    }),
    { numRuns: 100 },
  );
});

test("each facet counts what choosing a value would give", async () => {
  const { add, get } = await searchable();
  await add(folderOf(marketplaceOf({ lint: described("", "quality") }, { name: "Ours" })), { trust: "official" });
  expect(await get("/plugins?category=Quality&trust=community")).toMatchObject({
    total: 2,
    facets: {
      trust: [
        { value: "community", count: 2 },
        { value: "official", count: 1 },
      ],
      marketplace: [{ value: "acme", count: 2 }],
      category: [
        { value: "quality", count: 2 },
        { value: "tools", count: 1 },
      ],
    },
  });
  expect((await get("/plugins")).plugins[0].id).toBe("Ours/lint");
});

test("following next visits every plugin once", async () => {
  const { get } = await searchable();
  const first = await get("/plugins?limit=2");
  const second = await get(first.next);
  expect([...first.plugins, ...second.plugins].map(({ name }) => name)).toEqual([
    "code-review",
    "code-review-review",
    "compiler",
  ]);
  expect(second.next).toBeNull();
});
