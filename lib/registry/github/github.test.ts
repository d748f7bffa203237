import { createHmac } from "node:crypto";
import { expect, test, vi } from "vitest";
import { repositories } from "../../../db/schema.ts";
import { actionsOf, throughProvider, userOf } from "../../testing/accounts.ts";
import { serveGitHub } from "../../testing/loopback.ts";
import { outcomesOf, startRegistry } from "../../testing/registry.ts";
import { createRepository, folderOf, MANIFEST, marketplaceOf, pointersTo } from "../../testing/repository.ts";

const at = (version: string) => marketplaceOf({ p: { [MANIFEST]: { name: "p", version } } });
const plugin = (version: string) => createRepository({ [MANIFEST]: { name: "x", version } });

async function listed(env = {}) {
  const github = await serveGitHub();
  const registry = await startRegistry({ env: { ...github.environment, PLUGPORT_SIGN_UP: "github", ...env } });
  const repository = createRepository(at("1.0.0"));
  const hosted = github.create("acme/plugins", { path: repository.path, stars: 7 });
  const source = `${github.url}/acme/plugins`;
  await registry.add(source, { trust: "official" });
  await registry.idle();
  const signIn = (login: string) => ((github.state.visitor = login), throughProvider(registry, "github"));
  const version = async (name = "p") => (await registry.get(`/plugins/acme/${name}`)).version;
  const send = (
    secret: string,
    { id = String(Math.random()).slice(2), event = "push", name = "Acme/Plugins", isForm = false } = {},
  ) => {
    const json = JSON.stringify({ repository: { full_name: name } });
    const body = isForm ? new URLSearchParams({ payload: json }).toString() : json;
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    return registry.anonymous("POST", "/webhooks/github", body, {
      "x-github-event": event,
      "x-github-delivery": id,
      "x-hub-signature-256": signature,
    });
  };
  return { ...registry, all: registry, github, repository, hosted, source, signIn, version, send };
}

test("facts come with the listing, and asking again is conditional", async () => {
  const { github, hosted, get, sync } = await listed();
  expect((await get("/marketplaces/acme")).repository).toMatchObject({ stars: 7, license: "MIT", archived: false });
  await sync();
  hosted.archived = true;
  await sync();
  expect(github.calls.map((call) => call.slice(0, 3))).toEqual(["200", "304", "200"]);
  expect((await get("/marketplaces/acme")).repository.archived).toBe(true);
});

test.each([
  ["the repository", "acme/Tools"],
  ["its owner", "acme-inc/plugins"],
])("a rename of %s is followed, so taking the old name gains nothing", async (_, name) => {
  const { github, hosted, repository, get, sync, version, signIn, source } = await listed();
  github.move("acme/plugins", name, hosted.ownerId);
  await sync();
  expect(await get("/plugins/acme/p")).toMatchObject({
    foreignOwner: null,
    source: expect.stringContaining(`/${name}@`),
  });
  const again = await (await signIn("fan")).run("/marketplaces", { source, name: "again" });
  expect(again.error.code).toBe("already-listed");
  github.create("acme/plugins", { path: createRepository(at("6.6.6")).path, ownerId: 666 });
  repository.commit(at("1.1.0"));
  await sync();
  expect([await version(), await get("/marketplaces/acme")]).toMatchObject([
    "1.1.0",
    { source: `git+${github.url}/${name}`, trust: "official", frozen: false, repository: { name } },
  ]);
});

test("a re-registered name freezes the listing, and its new holder can neither thaw it nor take it over", async () => {
  const { github, source, get, sync, add, operator, version, signIn, all } = await listed();
  github.create("acme/plugins", { path: createRepository(at("6.6.6")).path, ownerId: 666, pushers: ["thief"] });
  const thief = await signIn("thief");
  const tries = [await sync(), await add(source), await thief.run("/marketplaces/acme/verify")];
  expect(tries.map(({ error }) => error.code)).toEqual(tries.map(() => "repository-changed"));
  expect([await version(), await get("/marketplaces/acme")]).toMatchObject([
    "1.0.0",
    { frozen: true, repository: null },
  ]);
  expect(await actionsOf(all, "freeze")).toEqual(["registry marketplace.freeze"]);
  expect((await operator("GET", "/marketplaces/acme/dashboard")).body.frozen).toMatchObject([{ isOwn: true }]);

  await all.run("/marketplaces/acme/accept", { repository: "acme/plugins" });
  expect([await version(), await get("/marketplaces/acme")]).toMatchObject([
    "6.6.6",
    { frozen: false, trust: "community" },
  ]);
});

test("removing a marketplace does not hand its name to whoever has its address next", async () => {
  const { github, source, hosted, signIn, operator } = await listed();
  hosted.pushers = ["dev"];
  const dev = await signIn("dev");
  await dev.run("/marketplaces/acme/verify");
  await dev.call("DELETE", "/marketplaces/acme");
  github.create("acme/plugins", { path: createRepository(at("6.6.6")).path, ownerId: 666 });
  expect((await (await signIn("thief")).run("/marketplaces", { source })).error.code).toBe("repository-changed");
  expect((await operator("GET", "/marketplaces/acme")).status).toBe(404);
});

test("a transfer freezes the listing until the new owner proves control", async () => {
  const { github, hosted, get, sync, signIn, idle } = await listed();
  hosted.pushers = ["heir"];
  github.move("acme/plugins", "heir/plugins");
  expect((await sync()).error.message).toMatch(/passed to another owner/);
  await (await signIn("heir")).run("/marketplaces/acme/verify");
  await idle();
  expect(await get("/marketplaces/acme")).toMatchObject({
    frozen: false,
    trust: "verified",
    source: `git+${github.url}/heir/plugins`,
  });
});

test("an entry's upstream is bound too, and only that entry freezes", async () => {
  const { github, repository, sync, version, idle, all } = await listed();
  const renamed = plugin("1.0.0");
  github.create("one/x", { path: renamed.path });
  github.create("two/x", { path: plugin("1.0.0").path });
  const entry = (name: string) => ({ source: "url", url: `${github.url}/${name}/x` });
  repository.commit({ ".claude-plugin": null, ...pointersTo({ one: entry("one"), two: entry("two") }) });
  await sync();
  await idle();
  github.move("one/x", "one/y");
  renamed.commit({ [MANIFEST]: { name: "x", version: "1.1.0" } });
  github.create("two/x", { path: plugin("6.6.6").path, ownerId: 666 });
  expect(outcomesOf(await sync())[1]).toBe("two invalid repository-changed");
  await idle();
  expect([await version("one"), await version("two")]).toEqual(["1.1.0", "1.0.0"]);
  await all.run("/marketplaces/acme/accept", { repository: "Two/X" });
  expect(await version("two")).toBe("6.6.6");
});

test("a poll notices a change of hands that brings no new commit", async () => {
  const { github, repository, registry, send, idle, get } = await listed({ PLUGPORT_GITHUB_WEBHOOK_SECRET: "s" });
  github.create("acme/plugins", { path: repository.path, ownerId: 666 });
  await registry.db.write(async (transaction) => await transaction.update(repositories).set({ checkedAt: 0 }));
  await send("s");
  await idle();
  expect((await get("/marketplaces/acme")).frozen).toBe(true);
});

test("a webhook about the repository has its rename followed at once", async () => {
  const { github, send, idle, get } = await listed({ PLUGPORT_GITHUB_WEBHOOK_SECRET: "s" });
  github.move("acme/plugins", "acme/tools");
  await send("s", { event: "repository" });
  await idle();
  expect((await get("/marketplaces/acme")).source).toMatch(/acme\/tools$/);
});

test("a token that GitHub refuses holds new content back, and does not switch the check off", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const { github, repository, sync } = await listed();
  github.tokens.clear();
  repository.commit(at("1.1.0"));
  expect([(await sync()).error.hint, logged.mock.calls.length]).toEqual([
    expect.stringContaining("PLUGPORT_GITHUB_TOKEN"),
    1,
  ]);
});

test("git alone is enough while the API is down", async () => {
  const { github, repository, sync, version } = await listed();
  github.state.faults.push([502, {}]);
  repository.commit(at("1.1.0"));
  await sync();
  expect([await version(), github.calls.slice(1)]).toEqual(["1.1.0", ["502 /repos/acme/plugins"]]);
});

test.each<[string, number, Record<string, string>]>([
  ["API rate limit exceeded", 403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "9999999999" }],
  ["Too many requests", 429, { "retry-after": "600" }],
  ["You have exceeded a secondary rate limit", 403, {}],
])("after %j, new content waits for the check, and GitHub is left alone", async (message, status, headers) => {
  const { github, repository, sync, version } = await listed();
  github.state.faults.push([status, { message }, headers]);
  expect((await sync()).error).toBeNull();
  repository.commit(at("1.1.0"));
  expect([(await sync()).error.code, await version(), github.calls.length]).toEqual([
    "github-rate-limited",
    "1.0.0",
    2,
  ]);
});

test("a signed push is acted on once, as JSON or as a form, and an unsigned one never", async () => {
  const { repository, send, idle, version } = await listed({
    PLUGPORT_GITHUB_WEBHOOK_SECRET: "ours",
    PLUGPORT_POLL_SECONDS: "0",
  });
  repository.commit(at("1.1.0"));
  expect([
    (await send("theirs")).status,
    (await send("ours", { event: "ping" })).body.queued,
    (await send("ours", { name: "other/repo" })).body.queued,
  ]).toEqual([401, 0, 0]);
  await idle();
  expect(await version()).toBe("1.0.0");
  expect([(await send("ours", { id: "one", isForm: true })).body, (await send("ours", { id: "one" })).body]).toEqual([
    { queued: 1, duplicate: false },
    { queued: 0, duplicate: true },
  ]);
  await idle();
  expect(await version()).toBe("1.1.0");
});

test("the signature of GitHub's own example is accepted", async () => {
  const { anonymous } = await startRegistry({ env: { PLUGPORT_GITHUB_WEBHOOK_SECRET: "It's a Secret to Everybody" } });
  const headers = { "x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" };
  const status = async (body: string) => (await anonymous("POST", "/webhooks/github", body, headers)).status;
  expect([await status("Hello, World!"), await status("Hello, World?"), await status("")]).toEqual([202, 401, 401]);
});

test("a publisher's webhook secret is good for their marketplace alone, until it is replaced", async () => {
  const { github, all, send } = await listed();
  github.create("dev/own", { path: createRepository(marketplaceOf({ p: {} }, { name: "own" })).path });
  const dev = await userOf(all, "dev");
  await dev.run("/marketplaces", { source: `${github.url}/dev/own` });
  const secretNow = async () => (await dev.call("POST", "/marketplaces/own/webhook")).body.secret;
  const secret = await secretNow();
  expect([(await send(secret, { name: "dev/own" })).body.queued, (await send(secret)).status]).toEqual([1, 401]);
  await secretNow();
  expect((await send(secret, { name: "dev/own" })).status).toBe(401);
});

test("a marketplace is bound as it is added, even with few calls left", async () => {
  const { github, add, get } = await listed();
  github.state.limits.core = 3;
  for (const name of ["one", "two"]) {
    github.create(`acme/${name}`, { path: createRepository(marketplaceOf({ p: {} }, { name })).path });
    await add(`${github.url}/acme/${name}`);
  }
  expect((await get("/marketplaces/two")).repository).toMatchObject({ name: "acme/two" });
});

test("a new name gets a repository neither a second listing nor past the operator's removal", async () => {
  const { github, signIn, operator } = await listed();
  github.move("acme/plugins", "acme/tools");
  const { run } = await signIn("fan");
  const refusal = async (dryRun: boolean) =>
    (await run("/marketplaces", { source: `${github.url}/acme/tools`, name: "other", dryRun })).error?.code;
  expect(await refusal(false)).toBe("already-listed");
  await operator("DELETE", "/marketplaces/acme?freeName=true");
  expect([await refusal(true), await refusal(false)]).toEqual(["forbidden", "forbidden"]);
});

test("on github.com too, a rename is followed and a re-registered name freezes", async () => {
  const github = await serveGitHub();
  vi.stubEnv("HOME", folderOf({ ".gitconfig": `[url "${github.url}/"]\ninsteadOf = https://github.com/\n` }));
  const { add, sync, get } = await startRegistry({ env: { PLUGPORT_GITHUB_API_URL: `${github.url}/api/v3` } });
  const { ownerId } = github.create("acme/plugins", { path: createRepository(at("1.0.0")).path });
  await add("acme/plugins");
  github.move("acme/plugins", "acme-inc/Tools", ownerId);
  await sync();
  expect([await get("/marketplaces/acme"), await get("/plugins/acme/p")]).toMatchObject([
    { source: "github:acme-inc/Tools", repository: { name: "acme-inc/Tools" } },
    { source: expect.stringContaining("https://github.com/acme-inc/Tools.git@"), foreignOwner: null },
  ]);
  github.create("acme-inc/Tools", { path: createRepository(at("6.6.6")).path, ownerId: 666 });
  expect((await sync()).error.code).toBe("repository-changed");
});
