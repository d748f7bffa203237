import { expect, test } from "vitest";
import { publishing, userOf } from "../../testing/accounts.ts";
import { registryWith } from "../../testing/registry.ts";
import { createRepository, MANIFEST, MARKETPLACE, marketplaceOf } from "../../testing/repository.ts";

const P = "/plugins/acme/p";
/** The version is in the entry, so that a new one leaves the files as they are. */
const listing = (version: string, name = "p", more = {}) => ({
  [MARKETPLACE]: { name: "acme", plugins: [{ name, version, source: "./plugins/p" }], ...more },
});

async function withTwoReleases() {
  const registry = await registryWith({ p: {} });
  await registry.publish({
    ...listing("1.1.0"),
    [`plugins/p/${MANIFEST}`]: { name: "p" },
    "plugins/p/README.md": "Bad",
  });
  const withdraw = (how: string, version?: string, path = P) =>
    registry.operator("POST", `${path}/${how}`, { version, reason: "It leaks" });
  const resolve = async (...plugins: string[]) => (await registry.anonymous("POST", "/resolve", { plugins })).body;
  return { ...registry, withdraw, resolve, bad: await registry.get(`${P}/spec`) };
}

test.each([
  ["yank", "yanked", 200],
  ["revoke", "revoked", 410],
])(
  "after a %s of the current release, asking for no version gives the reason and the last good one",
  async (how, status, served) => {
    const { withdraw, resolve, get, anonymous, operator, bad } = await withTwoReleases();
    await anonymous("GET", bad.archive);
    await withdraw(how, "1.1.0");
    const refusal = {
      status: 410,
      code: `release-${status}`,
      detail: `acme/p@1.1.0 is ${status}: "It leaks".`,
      hint: expect.stringContaining("acme/p@1.0.0"),
    };
    expect([await get(`${P}/spec`), await resolve("p")]).toMatchObject([refusal, refusal]);
    expect(await resolve("p@1.1.0")).toMatchObject(
      how === "yank" ? { specs: [{ status, reason: "It leaks" }] } : refusal,
    );
    expect([(await anonymous("GET", bad.archive)).status, (await get("/plugins")).total]).toEqual([served, 0]);
    expect((await get(P)).releases).toMatchObject([
      { status, reason: "It leaks" },
      { status: "active", reason: null },
    ]);
    await operator("DELETE", `${P}/${how}?version=1.1.0`);
    expect([await get(`${P}/spec`), (await get("/plugins")).total]).toEqual([bad, 1]);
  },
);

test("revoked files stay revoked under a later version and a new name, until they change", async () => {
  const { withdraw, publish, get, anonymous, bad } = await withTwoReleases();
  await withdraw("revoke", "1.1.0");
  await publish(listing("1.2.0"));
  expect((await get(`${P}/spec`)).detail).toMatch(/1\.2\.0 is revoked/);
  await publish(listing("1.3.0", "q", { renames: { p: "q" } }));
  expect([(await get("/plugins/acme/q/spec")).code, (await anonymous("GET", bad.archive)).status]).toEqual([
    "release-revoked",
    410,
  ]);
  await publish({ ...listing("1.4.0", "q", { renames: { p: "q" } }), "plugins/p/README.md": "Mended" });
  expect((await get("/plugins/acme/q/spec")).status).toBe("active");
});

test.each(["yank", "revoke"])("a %s under the new name covers the release under its former name", async (how) => {
  const { withdraw, publish, get } = await withTwoReleases();
  await publish({ ...listing("2.0.0", "q", { renames: { p: "q" } }), "plugins/p/more": "" });
  await withdraw(how, "1.1.0", "/plugins/acme/q");
  expect([(await get(`${P}/spec?version=1.1.0`)).reason, (await get(`${P}/spec?version=1.0.0`)).status]).toEqual([
    "It leaks",
    "active",
  ]);
});

test("a publisher revokes only their own copy, and the operator every copy, later ones too", async () => {
  const { owner, operator, anonymous, add, get, prove } = await publishing();
  await prove(owner);
  const copy = (name: string) => add(createRepository(marketplaceOf({ p: {} }, { name })).path);
  await copy("other");
  const { archive, digest } = await get(`${P}/spec`);
  const body = { version: "1.0.0", reason: "Mine" };
  expect([
    (await owner.call("POST", "/plugins/other/p/revoke", body)).status,
    (await owner.call("POST", `${P}/revoke`, body)).status,
  ]).toEqual([403, 200]);
  const served = () =>
    Promise.all(
      ["?plugin=ACME/p", "?plugin=other/p", ""].map(async (query) => (await anonymous("GET", archive + query)).status),
    );
  expect([await served(), (await get("/plugins/other/p/spec")).status]).toEqual([[410, 200, 200], "active"]);

  expect(
    (await operator("POST", "/revocations", { digest: ` ${digest.toUpperCase()}`, reason: "Malware" })).body.plugins,
  ).toEqual(["acme/p", "other/p"]);
  await copy("later");
  expect([await served(), (await get("/plugins/later/p/spec")).detail]).toEqual([
    [410, 410, 410],
    expect.stringContaining("Malware"),
  ]);
  await operator("DELETE", `/revocations/${digest}`);
  expect(await served()).toEqual([410, 200, 200]);
});

test("an owner can undo what a submitter did, and neither can undo the operator's word", async () => {
  const registry = await publishing();
  const { owner: submitter, operator, prove } = registry;
  const body = { version: "1.0.0", reason: "Spite" };
  expect([
    (await submitter.call("POST", `${P}/revoke`, body)).status,
    (await submitter.call("POST", `${P}/yank`, body)).status,
  ]).toEqual([403, 200]);
  const real = await userOf(registry, "real");
  await prove(real);
  const undo = async () => (await real.call("DELETE", `${P}/revoke?version=1.0.0`)).status;
  expect((await real.call("DELETE", `${P}/yank?version=1.0.0`)).body.status).toBe("active");
  await operator("POST", `${P}/revoke`, body);
  expect([(await real.call("POST", `${P}/revoke`, body)).status, await undo()]).toEqual([403, 403]);
});

test("merging a plugin into one that the operator delisted does not weaken that", async () => {
  const { owner, operator, repository, sync } = await publishing({ p: {}, q: {} });
  await operator("POST", `${P}/delist`, { reason: "Spam" });
  await owner.call("POST", "/plugins/acme/q/delist", { reason: "Mine" });
  repository.commit(listing("1.0.0", "p", { renames: { q: "p" } }));
  await sync();
  expect((await owner.call("DELETE", `${P}/delist`)).status).toBe(403);
});

test("a deprecation is in the spec, and a delisting outlasts a sync", async () => {
  const { withdraw, publish, get, operator } = await withTwoReleases();
  await withdraw("deprecate");
  expect([(await get(`${P}/spec`)).deprecated, (await get("/plugins")).plugins[0].deprecated]).toEqual([
    "It leaks",
    "It leaks",
  ]);
  await withdraw("delist");
  await publish(listing("1.2.0"));
  expect([
    (await get("/plugins")).total,
    (await get(`${P}/spec`)).code,
    (await get(`${P}/spec?version=1.0.0`)).status,
  ]).toEqual([0, "plugin-delisted", "active"]);
  await operator("DELETE", `${P}/delist`);
  expect((await get(`${P}/spec`)).version).toBe("1.2.0");
});

test("a range passes over a withdrawn release, and a dependency with none fails with the reason", async () => {
  const needing = (name: string, dependency: unknown) => ({
    [MANIFEST]: { name, version: "1.0.0", dependencies: [dependency] },
  });
  const { publish, operator, anonymous } = await registryWith({
    p: {},
    ranged: needing("ranged", { name: "p", version: "^1.0.0" }),
    plain: needing("plain", "p"),
  });
  await publish({ [`plugins/p/${MANIFEST}`]: { name: "p", version: "1.1.0" } });
  await operator("POST", `${P}/yank`, { version: "1.1.0", reason: "Broken" });
  const resolve = async (name: string) => (await anonymous("POST", "/resolve", { plugins: [name] })).body;
  expect([await resolve("ranged"), await resolve("plain")]).toMatchObject([
    { specs: [{ id: "acme/p", version: "1.0.0" }, {}] },
    { code: "release-yanked" },
  ]);
});

test("an audit goes by hashes, and still tells of a revocation once the marketplace is removed", async () => {
  const { withdraw, anonymous, operator, get, bad } = await withTwoReleases();
  const good = await get(`${P}/spec?version=1.0.0`);
  await withdraw("revoke", "1.1.0");
  const releases = [bad, good, { ...good, release: bad.release }, { ...good, id: "acme/other" }];
  const audit = async () =>
    (await anonymous("POST", "/audit", { releases })).body.releases.map(({ status, trust }) => `${status} ${trust}`);
  expect(await audit()).toEqual(["revoked null", "active community", "unknown null", "unknown null"]);
  await operator("DELETE", "/marketplaces/acme");
  expect((await audit()).slice(0, 2)).toEqual(["revoked null", "unknown null"]);
});
