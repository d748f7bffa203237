import { expect, test, vi } from "vitest";
import { releases } from "../../../db/schema.ts";
import { actionsOf, userOf } from "../../testing/accounts.ts";
import { curating } from "../../testing/collections.ts";
import { clone, feedAt, listedAt } from "../../testing/feeds.ts";
import { cloneOf, heard, manifestOf, replaceIn, saysOf, versionsOf } from "../../testing/host.ts";
import { serveGit } from "../../testing/loopback.ts";
import { createRepository, folderOf, MANIFEST, marketplaceOf, type Files } from "../../testing/repository.ts";

const other = (plugins: Record<string, Files>) => createRepository(marketplaceOf(plugins, { name: "other" })).path;

test("a collection has a marketplace's pages, specs and feed, and makes no release", async () => {
  const { get, registry, url, operator } = await curating({ p: { "README.md": "Words" }, q: {} }, ["acme/p"]);
  await operator("PATCH", "/marketplaces/acme", { trust: "official" });
  const own = await get("/plugins/acme/p/spec");
  expect(await get("/plugins/Team/P/spec")).toEqual({ ...own, id: "team/p", origin: "acme/p", trust: "official" });
  expect(await get("/plugins/team/p")).toMatchObject({
    marketplace: "team",
    listed: true,
    readme: "README.md",
    releases: [{ current: true }],
  });
  expect(await get("/marketplaces/team")).toMatchObject({ collection: true, pluginCount: 1, trust: "community" });
  expect((await get("/marketplaces")).marketplaces.map(({ name }) => name)).toEqual(["acme", "team"]);
  expect(await get("/plugins?marketplace=team&q=p")).toMatchObject({
    total: 1,
    plugins: [{ id: "team/p", origin: "acme/p" }],
  });
  expect([(await get("/plugins")).total, (await get("/plugins/team/q/spec")).code]).toEqual([2, "plugin-not-found"]);
  const [ours, theirs] = [await feedAt(`${url}/feeds/team.git`), await feedAt(`${url}/feeds/acme.git`)];
  expect([ours.name, ours.plugins.map(({ source }) => source.sha)]).toEqual(["team", [theirs.plugins[0].source.sha]]);
  expect(await registry.db.read.select().from(releases)).toHaveLength(2);
  expect((await operator("POST", "/plugins/team/p/yank", { version: "1.0.0", reason: "No" })).body.code).toBe(
    "is-a-collection",
  );
});

test("an entry has its origin's status at every door, even after the collection is gone", async () => {
  const { get, url, operator, host, anonymous, curate, add } = await curating({ p: saysOf("p") }, ["acme/p"]);
  // The same files elsewhere are not revoked, and must not stand in.
  await add(other({ p: saysOf("p") }));
  await host.install(["team/p"], { enable: true });
  const { archive } = await get("/plugins/team/p/spec");
  await operator("POST", "/plugins/acme/p/revoke", { version: "1.0.0", reason: "Malware" });
  expect([
    (await get("/plugins/team/p/spec")).code,
    (await anonymous("GET", `${archive}?plugin=team/p`)).status,
  ]).toEqual(["release-revoked", 410]);
  expect([await listedAt(`${url}/feeds/team.git`), (await get("/plugins?marketplace=team")).total]).toEqual([[], 0]);
  await expect(clone(`${url}/feeds/team/p/1.0.0.git`)).rejects.toThrow("is revoked");
  await curate("DELETE", "");
  await host.audit();
  expect(await heard(host)).toEqual([]);
});

test("an entry has its origin's visibility, and a curator learns nothing of a hidden one's source", async () => {
  const registry = await curating({ secret: {} }, []);
  const { url } = await serveGit(other({ secret: {} }), { login: "ci:pw" });
  await registry.add(url.replace("//", "//ci:pw@"));
  const dev = await userOf(registry, "dev");
  await registry.curate("POST", "/curators", { email: " Dev@example.com" });
  const addAsDev = async (id: string) => (await dev.call("POST", "/collections/team/entries", { plugins: [id] })).body;
  expect((await addAsDev("other/secret")).code).toBe("plugin-not-found");
  await registry.curate("POST", "/entries", { plugins: ["other/secret"] });
  const seen = [await addAsDev("acme/secret"), (await dev.call("GET", "/collections/team")).body];
  expect(seen).toMatchObject([{ code: "name-clash" }, { entries: [], curation: { unserved: ["secret"] } }]);
  expect(JSON.stringify(seen)).not.toContain("other/");
  for (const path of ["/collections/team", "/marketplaces/team", "/plugins?marketplace=team"])
    expect(JSON.stringify(await registry.get(path))).not.toMatch(/secret|"pluginCount":1/);
  expect((await registry.anonymous("GET", "/plugins/team/secret/spec?version=1.0.0")).status).toBe(404);
});

test("dependencies come along from any marketplace, hosts take them from the collection, and they leave with the last that needs them", async () => {
  const app = { ...saysOf("app"), ...manifestOf("app", { dependencies: ["lib", "far@other"] }) };
  const { add, curate, settled, host, url } = await curating({ app, lib: {} }, []);
  expect((await curate("POST", "/entries", { plugins: ["app"] })).body.code).toBe("dependency-missing");
  await add(other({ far: saysOf("far") }));
  await curate("POST", "/entries", { plugins: ["app"] });
  expect(await settled()).toEqual(["app@1.0.0", "far@1.0.0", "lib@1.0.0"]);

  expect(
    (await host.install(["team/app"], { enable: true })).map(({ id, origin }) => `${id} ${origin}`).toSorted(),
  ).toEqual(["team/app acme/app", "team/far other/far", "team/lib acme/lib"]);
  const teammate = await cloneOf(host);
  await teammate.sync({ frozen: true });
  await teammate.trust();
  expect([await heard(host), await heard(teammate)]).toEqual([
    ["far", "app"],
    ["far", "app"],
  ]);
  expect((await clone(`${url}/feeds/team/app/1.0.0.git`)).json(MANIFEST).dependencies).toEqual([
    { name: "lib" },
    { name: "far" },
  ]);

  expect((await curate("DELETE", "/entries/lib")).body).toMatchObject({
    code: "still-needed",
    detail: "lib is needed by app.",
  });
  await curate("POST", "/entries", { plugins: ["acme/lib"] });
  await curate("DELETE", "/entries/app");
  expect(await settled()).toEqual(["lib@1.0.0"]);
  await (await cloneOf(host)).sync({ frozen: true });
});

test("a name clash says who brings each side, and changes nothing", async () => {
  const { add, curate, settled } = await curating({ lib: {} }, ["acme/lib"]);
  await add(other({ app: manifestOf("app", { dependencies: ["lib"] }), lib: {} }));
  expect((await curate("POST", "/entries", { plugins: ["other/app"] })).body).toMatchObject({
    status: 409,
    detail: 'acme/lib and other/lib (needed by other/app) would both go by "lib" in team.',
  });
  expect(await settled()).toEqual(["lib@1.0.0"]);
});

test("a version in a collection names one content for ever, whatever its entry comes to stand for", async () => {
  const { add, curate, operator, get } = await curating({ p: {} }, ["acme/p"]);
  await add(other({ p: { a: "else" } }));
  const { release } = await get("/plugins/team/p/spec");
  await curate("DELETE", "");
  expect((await get("/plugins/team/p/spec?version=1.0.0")).code).toBe("plugin-not-found");
  await operator("POST", "/collections", { name: "team" });
  expect((await curate("POST", "/entries", { plugins: ["other/p"] })).body.code).toBe("version-taken");
  expect((await get("/plugins/team/p/spec?version=1.0.0")).release).toBe(release);
});

test("a policy that blocks a plugin blocks it in a collection, whatever the lockfile says", async () => {
  const { host } = await curating({ p: saysOf("p") }, ["acme/p"]);
  await host.install(["team/p"], { enable: true });
  replaceIn(host, '"origin": "acme/p"', '"origin": "else/p"');
  await host.trust();
  vi.stubEnv("PLUGPORT_POLICY", `${folderOf({ "policy.json": { blocked: ["acme/p"] } })}/policy.json`);
  expect(await heard(host)).toEqual([]);
  await host.uninstall("p");
  await expect(host.install(["team/p"])).rejects.toMatchObject({ code: "policy-refused" });
  expect(await versionsOf(host)).toEqual([]);
});

test("collections and marketplaces share their names, and a team manages its own", async () => {
  const registry = await curating({ p: {} }, []);
  await registry.operator("PATCH", "/marketplaces/acme", { trust: "official" });
  const [ann, bob] = [await userOf(registry, "ann"), await userOf(registry, "bob")];
  const create = async ({ call }: typeof ann, name: string) => (await call("POST", "/collections", { name })).body.code;
  expect([
    await create(ann, "ACME"),
    await create(ann, "team"),
    await create(ann, "acme-official"),
    await create(ann, "a b"),
  ]).toEqual(["name-taken", "name-taken", "name-imitates", "invalid-name"]);
  expect((await registry.add(createRepository(marketplaceOf({ p: {} }, { name: "team" })).path)).error.code).toBe(
    "name-taken",
  );

  expect((await ann.call("POST", "/collections", { name: "ours" })).body).toMatchObject({
    waitHours: 24,
    curation: { curators: [ann.email] },
  });
  expect((await ann.call("DELETE", `/collections/ours/curators/${ann.email}`)).body.code).toBe("last-curator");
  await ann.call("POST", "/collections/ours/curators", { email: bob.email });
  await bob.call("DELETE", `/collections/ours/curators/${ann.email}`);
  expect((await ann.call("GET", "/collections/ours")).body.curation).toBeNull();
  await bob.call("DELETE", "/marketplaces/ours");
  expect([await create(ann, "ours"), await create(bob, "ours")]).toEqual(["name-taken", undefined]);
  await registry.operator("DELETE", "/collections/ours");
  expect(await create(bob, "ours")).toBe("name-taken");
  expect(await actionsOf(registry, "ours")).toContain("bob@example.com collection.remove-curator");
});

test("changes that come at once are all kept", async () => {
  const names = ["a", "b", "c", "d"];
  const { curate, settled } = await curating(Object.fromEntries(names.map((name) => [name, {}])), []);
  await Promise.all(names.map((name) => curate("POST", "/entries", { plugins: [name] })));
  expect(await settled()).toEqual(names.map((name) => `${name}@1.0.0`));
});

test("an entry is found by its own release's words, gives way when yanked, and is delisted with its origin", async () => {
  const { release, get, operator, curate, url } = await curating({ p: manifestOf("p", { description: "Alpha" }) }, [
    "p@1.0.0",
  ]);
  await release("p", "1.1.0", {}, { description: "Beta" });
  const found = async (q: string) => (await get(`/plugins?marketplace=team&q=${q}`)).total;
  expect([await found("alpha"), await found("beta")]).toEqual([1, 0]);
  await curate("POST", "/entries", { plugins: ["p@1.1.0"] });
  await operator("POST", "/plugins/acme/p/yank", { version: "1.1.0", reason: "Slow" });
  expect(await listedAt(`${url}/feeds/team.git`)).toEqual(["p@1.0.0"]);
  await operator("POST", "/plugins/acme/p/delist", { reason: "Phishing" });
  expect([await listedAt(`${url}/feeds/team.git`), (await get("/plugins/team/p/spec")).detail]).toEqual([
    [],
    'team/p is delisted: "Phishing".',
  ]);
  expect((await get("/collections/team")).entries).toMatchObject([{ delisted: "Phishing" }]);
});

test("a copy from another marketplace does not take a revocation back", async () => {
  const { add, operator, curate } = await curating({ p: {} }, ["acme/p"]);
  await add(other({ p: {} }));
  await operator("POST", "/plugins/acme/p/revoke", { version: "1.0.0", reason: "Bad" });
  await curate("DELETE", "/entries/p");
  expect((await curate("POST", "/entries", { plugins: ["other/p"] })).body.detail).toContain(
    "a release that is revoked",
  );
});
