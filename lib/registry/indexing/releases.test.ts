import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { contents, releases } from "../../../db/schema.ts";
import { unpackArchive } from "../../format/tree/archive.ts";
import { registryWith } from "../../testing/registry.ts";
import { MANIFEST, MARKETPLACE, marketplaceOf } from "../../testing/repository.ts";

const SPEC = "/plugins/acme/p/spec";
const versioned = (version: unknown) => ({ [`plugins/p/${MANIFEST}`]: { name: "p", version } });

test("new content under an old version gets a new name, and the old name keeps the old bytes", async () => {
  const { get, anonymous, publish } = await registryWith({ p: { "a.txt": "old" } });
  const first = await get(SPEC);
  const { report } = await publish({ "plugins/p/a.txt": "new" });
  const second = await get(SPEC);

  expect(second).toMatchObject({ version: `1.0.0+${second.release.slice(7, 15)}`, declaredVersion: "1.0.0" });
  expect(report.plugins).toMatchObject([
    { change: "updated", diagnostics: [{ severity: "warning", code: "version-reused" }] },
  ]);
  expect(await get(`${SPEC}?version=1.0.0`)).toEqual(first);
  expect(await get(`${SPEC}?version=${second.version}`)).toEqual(second);
  const files = await unpackArchive(Readable.from([(await anonymous("GET", first.archive)).bytes]));
  expect(String(files.get("a.txt")?.bytes)).toBe("old");
});

test.each([
  [undefined, /^0\.0\.0\+[0-9a-f]{8}$/, /^0\.0\.0\+[0-9a-f]{8}$/],
  ["1.0.0+build", /^1\.0\.0\+build$/, /^1\.0\.0\+build\.[0-9a-f]{8}$/],
])("two contents declared as %s get two versions", async (version, firstForm, secondForm) => {
  const { report, publish } = await registryWith({ p: { [MANIFEST]: { name: "p", version } } });
  const versions = [report, (await publish({ "plugins/p/a": "" })).report].map(({ plugins }) => plugins[0].version);
  expect(versions).toEqual([expect.stringMatching(firstForm), expect.stringMatching(secondForm)]);
  expect(versions[0]).not.toBe(versions[1]);
});

test("declaring the string that the registry assigned to other content does not take it over", async () => {
  const { get, publish } = await registryWith({ p: {} });
  await publish({ "plugins/p/a": "" });
  const assigned = await get(SPEC);
  await publish(versioned(assigned.version));
  expect(await get(`${SPEC}?version=${assigned.version}`)).toEqual(assigned);
  expect((await get(SPEC)).version).not.toBe(assigned.version);
});

test("the current release is the one listed now, and a revert adds none", async () => {
  const { get, publish } = await registryWith({ p: {} });
  await publish(versioned("2.0.0"));
  await publish(versioned("1.0.0"));
  expect(await get("/plugins/acme/p")).toMatchObject({
    version: "1.0.0",
    releases: [
      { version: "2.0.0", current: false },
      { version: "1.0.0", current: true },
    ],
  });
});

test("a second sync changes nothing, whether or not there is a new commit", async () => {
  const { get, sync, publish, registry } = await registryWith({ p: {} });
  const stored = async () => [
    await registry.db.read.select().from(releases),
    await registry.db.read.select().from(contents),
    await get("/plugins"),
  ];
  const before = await stored();
  for (const { report } of [await sync(), await publish({ "NOTES.md": "" })])
    expect(report.plugins).toMatchObject([{ change: "unchanged" }]);
  expect(await stored()).toEqual(before);
});

test("a bad entry keeps its release while its neighbours move on", async () => {
  const { get, publish } = await registryWith({ p: {}, q: {} });
  const { report } = await publish({
    ...versioned("^2.0.0"),
    [`plugins/q/${MANIFEST}`]: { name: "q", version: "1.1.0" },
  });
  expect(report.plugins).toMatchObject([
    { status: "invalid", change: "kept", version: "1.0.0" },
    { status: "ok", version: "1.1.0" },
  ]);
  expect((await get(SPEC)).version).toBe("1.0.0");
});

test("a broken marketplace file displaces nothing, and the failure is kept apart from the last success", async () => {
  const { get, publish } = await registryWith({ p: {} });
  const before = await get("/marketplaces/acme");
  expect(await publish({ [MARKETPLACE]: "{" })).toMatchObject({ status: "failed", error: { code: "invalid-json" } });
  const after = await get("/marketplaces/acme");
  expect(after).toMatchObject({
    commit: before.commit,
    lastSuccessAt: before.lastSuccessAt,
    pluginCount: 1,
    error: expect.any(String),
  });
  expect(after.lastAttemptAt > before.lastAttemptAt).toBe(true);

  await publish({ "marketplace.json": { name: "acme", plugins: [] } });
  expect(await get("/marketplaces/acme")).toMatchObject({ pluginCount: 1, error: null });
});

test("a dropped plugin leaves search, and still installs by version", async () => {
  const { get, publish } = await registryWith({ p: {} });
  expect((await publish(marketplaceOf({ q: {} }))).report.delisted).toEqual(["p"]);
  expect((await get("/plugins")).plugins).toMatchObject([{ name: "q" }]);
  expect(await get(SPEC)).toMatchObject({
    status: 404,
    code: "plugin-delisted",
    hint: expect.stringContaining("1.0.0"),
  });
  expect(await get(`${SPEC}?version=1.0.0`)).toMatchObject({ id: "acme/p" });
  expect(await get("/plugins/acme/p")).toMatchObject({ listed: false, releases: [{ current: false }] });
});

test("a run of several batches becomes visible all at once", async () => {
  const { get, publish } = await registryWith({});
  const totals = new Set();
  const running = publish(marketplaceOf(Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`p${n}`, {}]))));
  while (!totals.has(450)) totals.add((await get("/plugins?limit=1")).total);
  await running;
  expect([...totals]).toEqual([0, 450]);
});

test("an entry whose name is mistyped keeps its release, while one that is taken out goes", async () => {
  const { get, publish } = await registryWith({ p: {}, other: {} });
  const { report } = await publish({
    [MARKETPLACE]: { name: "acme", plugins: [{ nmae: "p", source: "./plugins/p" }] },
  });
  expect([report.delisted, (await get(SPEC)).version]).toEqual([["other"], "1.0.0"]);
});

test("each release keeps its own description, and the current one follows the entry", async () => {
  const { get, publish } = await registryWith({ p: {} });
  const saying = (description: string) => ({
    [MARKETPLACE]: { name: "acme", plugins: [{ name: "p", source: "./plugins/p", description }] },
  });
  await publish(saying("Reworded"));
  await publish({ ...saying("Second"), ...versioned("2.0.0") });
  expect(await get("/plugins/acme/p")).toMatchObject({ description: "Second", releases: [{}, {}] });
  expect(await get("/plugins/acme/p?version=1.0.0")).toMatchObject({ description: "Reworded" });
});
