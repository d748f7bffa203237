import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readAll } from "../../testing/read.ts";
import { registryWith, trustedHost } from "../../testing/registry.ts";
import { MANIFEST, MARKETPLACE, marketplaceOf } from "../../testing/repository.ts";

const at = (name: string, version: string, more = {}) => ({ [MANIFEST]: { name, version, ...more } });

test("a renamed plugin keeps its releases, and every former name leads to it", async () => {
  const { publish, get, anonymous } = await registryWith({ p: {} });
  const locked = await get("/plugins/acme/p/spec");
  const job = await publish(marketplaceOf({ q: at("q", "2.0.0") }, { renames: { p: "q" } }));
  expect(job.report).toMatchObject({ renamed: [{ from: "p", to: "q" }], delisted: [] });
  await publish(marketplaceOf({ r: at("r", "3.0.0") }, { renames: { Q: "r", unseen: "q" } }));

  for (const name of ["p", "q", "unseen"]) {
    expect(await get(`/plugins/acme/${name}/spec`)).toMatchObject({
      id: "acme/r",
      version: "3.0.0",
      renamedFrom: [`acme/${name}`],
    });
    expect(await get(`/plugins/acme/${name}`)).toMatchObject({ id: "acme/r" });
  }
  expect(await get("/plugins/acme/p/spec?version=1.0.0")).toEqual(locked);
  expect(await get("/plugins/acme/r/spec?version=1.0.0")).toMatchObject({ release: locked.release });
  expect((await get("/plugins")).plugins).toMatchObject([{ id: "acme/r" }]);
  expect((await anonymous("POST", "/resolve", { plugins: ["p", "acme/r"] })).body.specs).toMatchObject([
    { id: "acme/r" },
  ]);
});

test("no version that a name has served comes to mean other content when the name is used again", async () => {
  const { publish, get } = await registryWith({ p: {} });
  await publish(marketplaceOf({ q: at("q", "2.0.0") }, { renames: { p: "q" } }));
  const served = await get("/plugins/acme/p/spec?version=2.0.0");
  const job = await publish(marketplaceOf({ q: at("q", "2.0.0"), p: at("p", "2.0.0") }));
  expect(job.report.plugins[1].version).toMatch(/^2\.0\.0\+/);
  expect((await get("/plugins/acme/p/spec?version=2.0.0")).release).toBe(served.release);
});

test("a rename to a broken entry displaces nothing, and a removal leaves a tombstone", async () => {
  const { publish, get } = await registryWith({ p: {} });
  await publish(marketplaceOf({ q: at("q", "1.x") }, { renames: { p: "q" } }));
  expect(await get("/plugins/acme/p/spec")).toMatchObject({ id: "acme/p" });
  await publish(marketplaceOf({}, { renames: { p: null } }));
  expect(await get("/plugins/acme/p")).toMatchObject({
    listed: false,
    delistedAt: expect.any(String),
    renamedTo: null,
  });
  expect((await get("/plugins/acme/p/spec")).code).toBe("plugin-delisted");
  await publish(marketplaceOf({ p: {} }));
  expect(await get("/plugins/acme/p")).toMatchObject({ listed: true, delistedAt: null });
});

test("a project moves to the new name, with its state, and a dependency on the old one is met", async () => {
  const { publish, url } = await registryWith({ p: {} });
  const [pinned, floating] = [await trustedHost(url), await trustedHost(url)];
  await pinned.install(["acme/p@1.0.0"], { enable: true });
  await publish(
    marketplaceOf({ q: at("q", "2.0.0"), user: at("user", "1.0.0", { dependencies: ["p"] }) }, { renames: { p: "q" } }),
  );
  await pinned.install(["acme/p"]);
  expect(await pinned.list()).toMatchObject([
    { id: "acme/q", version: "1.0.0", enabled: true, approved: true, present: true },
  ]);
  expect(await floating.install(["user"])).toMatchObject([{ id: "acme/user" }, { id: "acme/q", version: "2.0.0" }]);
});

test("any renames end at a listed plugin, or are reported", async () => {
  const name = fc.constantFrom("a", "b", "c", "d", "listed");
  await fc.assert(
    fc.asyncProperty(fc.dictionary(name, fc.option(name)), async (renames) => {
      const read = await readAll({
        [MARKETPLACE]: { name: "m", plugins: [{ name: "listed", source: "./" }], renames },
      });
      const endOf = (from: string, steps = 0) =>
        from === null || from === "listed"
          ? from
          : steps > 5 || !(from in renames)
            ? "broken"
            : endOf(renames[from], steps + 1);
      const starts = Object.keys(renames).filter((from) => from !== "listed");
      expect([...read.renames.keys()]).toEqual(starts.filter((from) => endOf(from) === "listed"));
      expect(read.diagnostics.length > 0).toBe("listed" in renames || starts.some((from) => endOf(from) === "broken"));
    }),
    { numRuns: 100 },
  );
});

test("a pinned project is not moved to other content when two plugins are merged", async () => {
  const { publish, url } = await registryWith({ p: {}, q: {} });
  const host = await trustedHost(url);
  const [{ release }] = await host.install(["acme/p@1.0.0"]);
  await publish(marketplaceOf({ q: at("q", "2.0.0") }, { renames: { p: "q" } }));
  expect(await host.install(["acme/p"])).toMatchObject([{ id: "acme/p", release }]);
  expect(await host.install(["acme/p@1.0.0"])).toMatchObject([{ id: "acme/p", release }]);
});
