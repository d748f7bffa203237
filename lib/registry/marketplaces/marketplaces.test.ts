import { expect, test } from "vitest";
import { registryWith, startRegistry } from "../../testing/registry.ts";
import { folderOf, marketplaceOf } from "../../testing/repository.ts";
import { indexBuiltin } from "./index-builtin.ts";

test.each([
  [undefined, undefined, "community"],
  [undefined, "official", "community"],
  ["official", undefined, "official"],
  ["official", "verified", "verified"],
  ["verified", "official", "verified"],
  ["official", "unknown", "community"],
])("granted %s and claimed %s give %s everywhere", async (trust, trustLevel, level) => {
  const { add, sync, get } = await startRegistry();
  await add(folderOf(marketplaceOf({ p: {} }, { trustLevel })), { trust });
  await sync();
  const seen = [
    await get("/marketplaces/acme"),
    await get("/plugins/acme/p/spec"),
    (await get(`/plugins?trust=${level}`)).plugins[0],
  ];
  expect(seen.map((answer) => answer.trust)).toEqual([level, level, level]);
});

test("a name belongs to one source, in any letter case and after removal", async () => {
  const { add, operator, get, repository } = await registryWith({ p: {} });
  const rival = folderOf(marketplaceOf({ p: { other: "" } }, { name: "ACME" }));
  const clash = { code: "name-taken", hint: expect.stringContaining("--name") };
  expect((await add(rival)).error).toMatchObject(clash);
  expect((await get("/marketplaces/acme")).error).toBeNull();

  const { archive } = await get("/plugins/acme/p/spec");
  await operator("DELETE", "/marketplaces/acme");
  expect([(await get(archive)).status, (await get("/plugins")).total]).toEqual([404, 0]);
  expect((await add(rival)).error).toMatchObject(clash);
  expect((await operator("POST", "/marketplaces", { source: rival, name: "acme" })).status).toBe(409);

  expect((await add(rival, { name: "rival" })).report.marketplace).toBe("rival");
  expect((await add(rival)).report.marketplace).toBe("rival");
  expect((await add(repository.path)).report.plugins).toMatchObject([{ version: "1.0.0" }]);
});

test("a freed name passes on, but its version strings, releases and trust do not", async () => {
  const { add, operator, get, repository } = await registryWith({ p: {}, q: {} });
  await add(repository.path, { trust: "official" });
  await operator("DELETE", "/marketplaces/acme?freeName=true");
  await add(folderOf(marketplaceOf({ p: { other: "" } })));
  expect(await get("/plugins/acme/p/spec")).toMatchObject({
    version: expect.stringMatching(/^1\.0\.0\+/),
    trust: "community",
  });
  expect((await get("/plugins/acme/p/spec?version=1.0.0")).status).toBe(404);
  expect((await get("/plugins?q=q")).total).toBe(0);
});

test.each(["My Tools", "direct", "../x", undefined])(
  "a marketplace named %j is refused, with a way out",
  async (name) => {
    const { error } = await (await startRegistry()).add(folderOf(marketplaceOf({ p: {} }, { name })));
    expect(error).toMatchObject({ code: "invalid-name", hint: expect.stringContaining("--name") });
  },
);

test("the bundled marketplace is official and free of warnings, and stays away once removed", async () => {
  const { registry, get, operator } = await startRegistry({ working: false });
  const clean = { status: "ok", version: expect.stringMatching(/^[\d.]+$/), diagnostics: [] };
  expect((await indexBuiltin(registry))?.report).toMatchObject({
    diagnostics: [],
    plugins: Array.from({ length: 5 }, () => clean),
  });
  expect((await indexBuiltin(registry))?.report?.plugins).toMatchObject(
    Array.from({ length: 5 }, () => ({ change: "unchanged" })),
  );
  expect(await get("/marketplaces/plugport")).toMatchObject({ trust: "official", source: "builtin:" });
  await operator("DELETE", "/marketplaces/plugport");
  expect(await indexBuiltin(registry)).toBeNull();
});
