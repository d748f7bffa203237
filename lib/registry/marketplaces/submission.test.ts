import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { contents } from "../../../db/schema.ts";
import { publishing, storedIn, userOf } from "../../testing/accounts.ts";
import { serveForge, serveGit } from "../../testing/loopback.ts";
import { outcomesOf, startRegistry } from "../../testing/registry.ts";
import { createRepository, MANIFEST, MARKETPLACE, marketplaceOf, pointersTo } from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";
import { imitates, imitatesVendor } from "./look-alike.ts";

const named = (name: string, files = {}) => createRepository(marketplaceOf({ q: files }, { name })).path;

test("a publisher may add only a branch or tag of a public https repository, and grants no trust", async () => {
  const forge = await serveForge();
  const registry = await startRegistry({
    names: { "inside.example": ["10.0.0.5"] },
    env: { PLUGPORT_ALLOW_HOSTS: forge.address },
  });
  const { call } = await userOf(registry, "a");
  const [folder, before] = [named("x"), await storedIn(registry)];
  for (const source of [
    folder,
    `file://${folder}`,
    "builtin:",
    "git@github.com:acme/plugins.git",
    "git://forge.example/acme/plugins",
    forge.host("acme/plugins", folder),
    "https://inside.example/acme/plugins",
    "https://me:secret@forge.example/acme/plugins",
    `acme/plugins@${"a".repeat(40)}`,
    "acme/plugins@refs/pull/1/head",
  ])
    expect((await call("POST", "/marketplaces", { source })).body.code, source).toBe("forbidden");
  expect((await call("POST", "/marketplaces", { source: "acme/plugins", trust: "verified" })).status).toBe(403);
  expect([forge.requests, (await storedIn(registry)) === before]).toEqual([[], true]);
});

test("neither a publisher's source nor its entries get the server's logins, or follow a redirect inwards", async () => {
  const [forge, inner] = [await serveForge(), await serveGit(named("inner"))];
  const env = {
    PLUGPORT_PUBLISH_HOSTS: forge.address,
    PLUGPORT_ALLOW_HOSTS: inner.address,
    PLUGPORT_PRIVATE_OWNERS: `${forge.address}/corp`,
  };
  const registry = await startRegistry({ env });
  vi.stubEnv("HOME", scratch());
  writeFileSync(join(process.env.HOME ?? "", ".netrc"), "machine 127.0.0.1 login ci password s3cret\n");
  const secret = forge.host("corp/secret", named("secret"), { login: "ci:s3cret" });
  const { run } = await userOf(registry, "a");
  expect((await run("/marketplaces", { source: secret })).error.code).toBe("fetch-failed");
  expect((await run("/marketplaces", { source: forge.host("a/moved", "", { redirect: inner.url }) })).error.code).toBe(
    "source-forbidden",
  );
  const source = forge.host("a/own", createRepository(pointersTo({ p: { source: "url", url: secret } })).path);
  expect(outcomesOf(await run("/marketplaces", { source }))).toEqual(["p invalid fetch-failed"]);
  expect(outcomesOf(await registry.sync())).toEqual(["p invalid fetch-failed"]);
  expect([forge.requests.filter((request) => request.endsWith("login")), inner.requests]).toEqual([[], []]);
});

test("a dry run reports each fault with its place and fix, and lists and stores nothing", async () => {
  const { owner, forge, get, registry, idle } = await publishing();
  await idle();
  const files = marketplaceOf({ good: {}, bad: { [MANIFEST]: { name: "bad", version: "^1.0.0" } } }, { name: "other" });
  const { report } = await owner.run("/marketplaces", {
    source: forge.host("acme/other", createRepository(files).path),
    dryRun: true,
  });
  expect(report).toMatchObject({
    marketplace: "other",
    plugins: [
      { version: "1.0.0" },
      { version: null, diagnostics: [{ file: `plugins/bad/${MANIFEST}`, line: 3, hint: expect.stringMatching(/\w/) }] },
    ],
  });
  expect([(await get("/marketplaces/other")).status, (await registry.db.read.select().from(contents)).length]).toEqual([
    404, 1,
  ]);
  await vi.waitFor(() => expect(readdirSync(registry.cacheFolder)).toEqual([]));
});

test("a stranger cannot list a repository again, nor bring back what its owner or the operator removed", async () => {
  const registry = await publishing();
  const { owner, operator, source, repository } = registry;
  const stranger = await userOf(registry, "stranger");
  repository.git("branch", "other");
  const add = async ({ call }: typeof owner, text: string) =>
    (await call("POST", "/marketplaces", { source: text, name: "again" })).body.code;
  expect([await add(stranger, `${source}@other`), await add(stranger, `${source}.git`)]).toEqual([
    "already-listed",
    "already-listed",
  ]);
  await owner.call("DELETE", "/marketplaces/acme");
  const refusal = async ({ run }: typeof owner, text = source) =>
    (await run("/marketplaces", { source: text })).error?.message;
  expect(await refusal(owner)).toBeUndefined();

  await registry.prove(owner);
  await owner.call("DELETE", "/marketplaces/acme");
  expect([await refusal(stranger), await refusal(owner)]).toEqual([expect.stringContaining("takes proof"), undefined]);
  await operator("DELETE", "/marketplaces/acme?freeName=true");
  const barred = expect.stringContaining("The operator has removed");
  expect([await refusal(owner), await refusal(stranger, `git-subdir+${source}@main:${MARKETPLACE}`)]).toEqual([
    barred,
    barred,
  ]);
  expect(await registry.add(source)).toMatchObject({ error: null });
});

test.each(["adding", "trusting"])(
  "by %s it, the operator takes a listing from a submitter who has proved nothing",
  async (way) => {
    const { owner, operator, add, source } = await publishing();
    await (way === "adding" ? add(source) : operator("PATCH", "/marketplaces/acme", { trust: "official" }));
    expect([
      (await owner.call("POST", "/marketplaces", { source: `${source}@main` })).status,
      (await owner.call("DELETE", "/marketplaces/acme")).status,
    ]).toEqual([409, 403]);
  },
);

test("a taken name does not tell a publisher of a path on the server", async () => {
  const { owner, add, source } = await publishing();
  const folder = named("local");
  await add(folder);
  const { body } = await owner.call("POST", "/marketplaces", { source, name: "local" });
  expect([body.code, JSON.stringify(body).includes(folder)]).toEqual(["name-taken", false]);
});

test("quotas bound a publisher's names, bytes and open jobs", async () => {
  const env = { PLUGPORT_QUOTA_MARKETPLACES: "2", PLUGPORT_QUOTA_MIB: "0.1" };
  const { owner, forge, repository, get, source, idle } = await publishing({ p: {} }, env);
  repository.commit({ "plugins/p/big": randomBytes(200_000) });
  expect([(await owner.run("/marketplaces/acme/sync")).error.code, (await get("/plugins/acme/p")).version]).toEqual([
    "quota-exceeded",
    "1.0.0",
  ]);
  await idle();
  const slow = (name: string) =>
    owner.call("POST", "/marketplaces", { source: forge.host(`a/${name}`, "", { hang: true }) });
  await owner.run("/marketplaces", { source: forge.host("a/two", named("two")) });
  await owner.call("DELETE", "/marketplaces/two");
  expect((await slow("third")).body.detail).toMatch(/2 marketplace names/);
  forge.host("acme/plugins", "", { hang: true });
  const again = async (ref: string) =>
    (await owner.call("POST", "/marketplaces", { source: `${source}@${ref}` })).status;
  expect([await again("a"), await again("b"), await again("c")]).toEqual([202, 202, 403]);
});

test("a name that imitates an official marketplace is refused, unless it is the same owner's or is made official", async () => {
  const { add, owner, forge } = await publishing();
  await add(forge.host("vendor/tools", named("vendor-tools")), { trust: "official" });
  const submit = async (at: string, name: string) =>
    (await owner.run("/marketplaces", { source: forge.host(at, named(name)) })).error?.code;
  expect([
    await submit("a/one", "Vend0r_tools"),
    await submit("a/two", "claude-plugins-official"),
    await submit("vendor/more", "vendor-tool"),
  ]).toEqual(["name-imitates", "name-imitates", undefined]);
  expect([
    (await add(named("vendortools"))).error?.code,
    (await add(named("vendortools"), { trust: "official" })).error,
  ]).toEqual(["name-imitates", null]);
});

test.each([
  "plug-port",
  "p1ugp0rt",
  "PIugport",
  "plugprot",
  "plugports",
  "plugport-official",
  "the.real.plugport",
  "plugport-plugins",
])("%s imitates plugport", (name) => expect(imitates(name, "plugport")).toBe(true));

test("honest names pass, and no separator or letter case hides an imitation", () => {
  expect(["passport", "plugport-for-rust", "port", "plugins"].filter((name) => imitates(name, "plugport"))).toEqual([]);
  expect(["acne", "acre"].filter((name) => imitates(name, "acme"))).toEqual([]);
  expect(["claude-registry", "my-claude-plugins", "claude-plugins", "healthcare"].filter(imitatesVendor)).toEqual([]);
  expect(["official-claude-plugins", "claude.code.plugins", "anthrop1c-tools"].every(imitatesVendor)).toBe(true);
  const disguises = fc.array(fc.tuple(fc.boolean(), fc.constantFrom("", "-", "_", ".")), {
    minLength: 12,
    maxLength: 12,
  });
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z0-9]{3,12}$/), disguises, (name, disguise) =>
      imitates(
        name.replaceAll(/./g, (letter, at) => (disguise[at]?.[0] ? letter.toUpperCase() : letter) + disguise[at]?.[1]),
        name,
      ),
    ),
  );
});

test.each([
  ["public", null, [404, 404, 200]],
  ["public", "members", [404, 200, 200]],
  ["public", "everyone", [200, 200, 200]],
  ["private", null, [401, 200, 200]],
  ["private", "operators", [401, 404, 200]],
  ["private", "everyone", [401, 200, 200]],
])("on a %s registry with the audience %s, what took a login answers %j", async (mode, audience, statuses) => {
  const registry = await startRegistry({ env: { PLUGPORT_PRIVATE: String(mode === "private") } });
  const { url } = await serveGit(named("corp"), { login: "ci:s3cret" });
  await registry.add(url.replace("//", "//ci:s3cret@"));
  await registry.operator("PATCH", "/marketplaces/corp", { audience });
  const callers = [registry.anonymous, (await userOf(registry, "a")).call, registry.operator];
  const { archive, id, release, digest } = (await registry.operator("GET", "/plugins/corp/q/spec")).body;
  for (const path of [archive, "/plugins/corp/q", "/marketplaces/corp", "/marketplaces/corp/badge.svg"])
    expect(await Promise.all(callers.map(async (call) => (await call("GET", path)).status)), path).toEqual(statuses);
  for (const [at, call] of callers.entries()) {
    const told = [
      await call("GET", "/plugins"),
      await call("GET", "/marketplaces"),
      await call("POST", "/audit", { releases: [{ id, release, digest }] }),
    ];
    expect(told.map(({ body }) => JSON.stringify(body).includes("community"))).toEqual(
      told.map(() => statuses[at] === 200),
    );
  }
});

test("the dashboard counts downloads and reused versions", async () => {
  const registry = await publishing({ p: {}, q: {} });
  const { owner, repository, anonymous, get } = registry;
  repository.commit({ "plugins/p/more": "" });
  await owner.run("/marketplaces/acme/sync");
  const { archive } = await get("/plugins/acme/p/spec");
  const { headers } = await anonymous("GET", archive);
  await anonymous("GET", `${archive}?plugin=acme/p`);
  await anonymous("GET", archive, undefined, { "if-none-match": headers.get("etag") ?? "" });
  await storedIn(registry);
  expect((await owner.call("GET", "/marketplaces/acme/dashboard")).body).toMatchObject({
    publisher: owner.email,
    total: 2,
    plugins: [
      { name: "p", releases: 2, reused: 1, installs: 2, recentInstalls: 2, status: "active" },
      { name: "q", version: "1.0.0", reused: 0, installs: 0 },
    ],
  });
  expect((await anonymous("GET", "/marketplaces/acme/badge.svg")).bytes.toString()).toContain("community · 2 plugins");
});
