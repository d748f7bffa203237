import { expect, test } from "vitest";
import { marketplaces } from "../../../db/schema.ts";
import { actionsOf, publishing, throughProvider, userOf } from "../../testing/accounts.ts";
import { serveGitHub } from "../../testing/loopback.ts";
import { startRegistry, type TestRegistry } from "../../testing/registry.ts";
import { createRepository, MANIFEST, marketplaceOf, pointersTo } from "../../testing/repository.ts";

const trustOf = async ({ get }: TestRegistry) => (await get("/marketplaces/acme")).trust;

test("whoever commits their code takes the listing over, and loses it when the code goes", async () => {
  const registry = await publishing();
  const { owner: submitter, repository, prove } = registry;
  const real = await userOf(registry, "real");
  expect([
    (await real.run("/marketplaces/acme/verify")).error.code,
    (await registry.get("/marketplaces/acme")).error,
  ]).toEqual(["not-proved", null]);
  await prove(real);
  expect((await registry.get("/plugins/acme/p/spec")).trust).toBe("verified");
  expect([
    (await submitter.run("/marketplaces/acme/verify")).error.code,
    (await submitter.call("POST", "/marketplaces/acme/sync")).status,
  ]).toEqual(["not-proved", 403]);

  repository.commit({ "README.md": "" });
  await real.run("/marketplaces/acme/sync");
  expect(await trustOf(registry)).toBe("verified");
  repository.commit({ ".plugport-owner": null });
  await registry.sync();
  expect([await trustOf(registry), (await real.call("POST", "/marketplaces/acme/sync")).status]).toEqual([
    "community",
    403,
  ]);
  expect(await actionsOf(registry, "verify")).toEqual([
    "real@example.com marketplace.verify",
    "registry marketplace.unverify",
  ]);
});

test("an owner's proof does not vouch for the branch that a stranger listed", async () => {
  const registry = await publishing();
  const { owner: submitter, repository, source, prove, idle, get } = registry;
  repository.git("branch", "old");
  await submitter.run("/marketplaces", { source: `${source}@old` });
  repository.commit({ [`plugins/p/${MANIFEST}`]: { name: "p", version: "2.0.0" } });
  await prove(await userOf(registry, "real"));
  await idle();
  expect(await get("/plugins/acme/p/spec")).toMatchObject({ version: "2.0.0", trust: "verified" });
});

test("a code counts as people save it, but not on another branch or in a fork", async () => {
  const { owner, repository, forge, operator } = await publishing();
  const { code } = (await owner.call("GET", "/marketplaces/acme/verify")).body;
  const verify = async (name = "acme") => (await owner.run(`/marketplaces/${name}/verify`)).error?.message;
  repository.git("checkout", "--quiet", "-b", "side");
  repository.commit({ ".plugport-owner": code });
  repository.git("checkout", "--quiet", "main");
  expect(await verify()).toMatch(/has no file/);
  repository.commit({ ".plugport-owner": Buffer.from(`\ufeff${code}`, "utf16le") });
  expect(await verify()).toMatch(/not saved as UTF-8/);
  repository.commit({
    ".plugport-owner": null,
    ".Plugport-Owner": `\ufeffsomeone else's\r\n "${code.toUpperCase()}" \r\n`,
  });
  expect(await verify()).toBeUndefined();
  await owner.run("/marketplaces", { source: forge.host("fork/plugins", repository.path), name: "fork" });
  expect(await verify("fork")).toMatch(/does not hold the code/);
  expect((await operator("POST", "/marketplaces/acme/verify")).status).toBe(403);
});

test("the operator's word counts in place of a proof, and a file can only lower it", async () => {
  const registry = await publishing();
  const grant = async (trust: string | null) =>
    (await registry.operator("PATCH", "/marketplaces/acme", { trust })).body.trust;
  await registry.prove(registry.owner);
  expect([await grant("community"), await grant("official"), await grant(null)]).toEqual([
    "community",
    "official",
    "verified",
  ]);
  for (const [trustLevel, shown] of [
    ["official", "verified"],
    ["community", "community"],
  ]) {
    registry.repository.commit(marketplaceOf({ p: {} }, { trustLevel }));
    await registry.sync();
    expect(await trustOf(registry)).toBe(shown);
  }
});

async function onGitHub() {
  const github = await serveGitHub();
  const registry = await startRegistry({ env: { ...github.environment, PLUGPORT_SIGN_UP: "github" } });
  const hosted = github.create("acme/plugins", {
    path: createRepository(marketplaceOf({ p: {} })).path,
    pushers: ["dev"],
  });
  const signIn = (login: string) => ((github.state.visitor = login), throughProvider(registry, "github"));
  return { github, registry, hosted, signIn, source: `${github.url}/acme/plugins` };
}

test("push permission verifies a listing as it is added, and is asked about again", async () => {
  const { registry, hosted, signIn, source } = await onGitHub();
  await (await signIn("dev")).run("/marketplaces", { source });
  expect(await registry.get("/marketplaces/acme")).toMatchObject({ trust: "verified", proof: "github" });
  expect((await (await signIn("fan")).run("/marketplaces/acme/verify")).error.message).toMatch(/no permission to push/);
  hosted.pushers = [];
  await registry.sync();
  expect(await trustOf(registry)).toBe("community");
});

test("a withdrawn sign-in ends a proof at once, and an outage only after a week", async () => {
  const { github, registry, signIn, source } = await onGitHub();
  await registry.add(source);
  await (await signIn("dev")).run("/marketplaces/acme/verify");
  for (const [token, login] of github.tokens) if (login === "dev") github.tokens.delete(token);
  await registry.sync();
  expect(await trustOf(registry)).toBe("community");

  await (await signIn("dev")).run("/marketplaces/acme/verify");
  github.state.faults.push([503, {}]);
  await registry.sync();
  expect(await trustOf(registry)).toBe("verified");
  const proof = { by: "github", checkedAt: new Date(Date.now() - 8 * 86_400_000).toISOString() } as const;
  await registry.registry.db.write(async (transaction) => await transaction.update(marketplaces).set({ proof }));
  await registry.sync();
  expect(await trustOf(registry)).toBe("community");
});

test("an entry in another owner's repository says whose it is", async () => {
  const { forge, repository, sync, get } = await publishing();
  const upstream = (name: string) => ({
    source: "url",
    url: forge.host(name, createRepository({ [MANIFEST]: { name: "x", version: "1.0.0" } }).path),
  });
  repository.commit({
    ".claude-plugin": null,
    ...pointersTo({ inside: "./plugins/p", ours: upstream("ACME/other"), theirs: upstream("else/thing") }),
  });
  await sync();
  expect((await get("/plugins?sort=name")).plugins.map(({ foreignOwner }) => foreignOwner)).toEqual([
    null,
    null,
    `${forge.address}/else`,
  ]);
  expect((await get("/plugins/acme/theirs")).foreignOwner).toBe(`${forge.address}/else`);
});
