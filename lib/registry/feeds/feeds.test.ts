import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { users } from "../../../db/account-schema.ts";
import { contents, installs } from "../../../db/schema.ts";
import { publishing, userOf } from "../../testing/accounts.ts";
import { clone, feedAt, listedAt, withToken } from "../../testing/feeds.ts";
import { installing, manifestOf } from "../../testing/host.ts";
import { serveGit } from "../../testing/loopback.ts";
import { downcityOf } from "../../testing/plugins.ts";
import { registryWith, startRegistry, type TestRegistry } from "../../testing/registry.ts";
import { createRepository, executable, MANIFEST, MARKETPLACE, marketplaceOf } from "../../testing/repository.ts";
import { ANONYMOUS, OPERATOR } from "../access.ts";
import { flushInstalls } from "../content/count-installs.ts";
import { commandsForPlugin, describeFeed } from "./client-commands.ts";

const feedOf = ({ url }: Pick<TestRegistry, "url">, name = "acme") => `${url}/feeds/${name}.git`;
const summaryOf = ({ registry }: Pick<TestRegistry, "registry">, viewer = ANONYMOUS) =>
  describeFeed({ registry, viewer }, "acme", "https://r.example");

test("a release's commit is fixed by its content, and outlasts its source, a restart and a change in how it is read", async () => {
  const first = await registryWith({
    p: { "bin/run": executable("echo"), ...manifestOf("p", { description: "Half \ud800" }) },
  });
  const sha = "ded20c627137d501d591e6ac0dad47174f36593b";
  expect((await feedAt(feedOf(first))).plugins).toMatchObject([
    {
      name: "p",
      version: "1.0.0",
      description: "Half \ufffd",
      source: { source: "url", url: `${first.url}/feeds/acme/p/1.0.0.git`, sha },
    },
  ]);
  await first.idle();
  await first.stopWorker();
  rmSync(first.repository.path, { recursive: true });
  rmSync(first.registry.cacheFolder, { recursive: true, force: true });
  const { db } = first.registry;
  await db.write(async (transaction) => await transaction.update(contents).set({ entry: { defaultEnabled: false } }));

  const second = await startRegistry({ data: first.data });
  const [{ source }] = (await feedAt(feedOf(second))).plugins;
  expect([source.sha, await (await clone(source.url)).git("rev-parse", "HEAD")]).toEqual([sha, sha]);
  await flushInstalls(second.registry.db);
  expect(await db.read.select({ count: installs.count }).from(installs)).toEqual([{ count: 1 }]);
});

test("a change that kept its version gets a new one in the manifest and the tag, and the earlier release stays", async () => {
  const registry = await registryWith({ p: { a: "one" } });
  const [before] = (await feedAt(feedOf(registry))).plugins;
  await registry.publish({ "plugins/p/a": "two" });
  const [{ version, source }] = (await feedAt(feedOf(registry))).plugins;
  const { json, read, git } = await clone(source.url);
  expect(version).toMatch(/^1\.0\.0\+[0-9a-f]{8}$/);
  expect([json(MANIFEST), read("a"), await git("tag")]).toEqual([{ name: "p", version }, "two", `p--v${version}`]);
  expect((await clone(before.source.url)).read("a")).toBe("one");
  await registry.publish({ "plugins/p/a": "one" });
  expect((await feedAt(feedOf(registry))).plugins).toEqual([before]);
});

test("a full quota does not close a feed, and another process's change shows at once", async () => {
  const registry = await publishing({ p: manifestOf("p", { description: "Long ".repeat(10_000) }), q: {} });
  await registry.idle();
  await registry.registry.db.write(
    async (transaction) => await transaction.update(users).set({ storedBytes: 2 ** 40 }),
  );
  expect(await listedAt(feedOf(registry))).toEqual(["p@1.0.0", "q@1.0.0"]);
  const second = await startRegistry({ data: registry.data, working: false });
  await second.operator("POST", "/plugins/acme/q/revoke", { version: "1.0.0", reason: "Bad" });
  expect(await listedAt(feedOf(registry))).toEqual(["p@1.0.0"]);
});

test("clones that come at once all get the same feed", async () => {
  const registry = await registryWith(Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`p${at}`, {}])));
  const [first, ...others] = await Promise.all([1, 2, 3].map(() => feedAt(feedOf(registry))));
  expect([first.plugins.length, others]).toEqual([250, [first, first]]);
});

test("what a client would refuse or cannot load is left out, with the reason", async () => {
  const registry = await registryWith({ p: {}, Up_Case: {}, city: { [MANIFEST]: null, ...downcityOf("{}") } });
  expect(await listedAt(feedOf(registry))).toEqual(["p@1.0.0"]);
  expect((await summaryOf(registry)).leftOut).toEqual([
    { name: "city", reason: expect.stringContaining("Downcity plugin") },
    { name: "Up_Case", reason: expect.stringContaining("Copilot CLI would refuse the whole feed") },
  ]);
});

test("a reserved name is served under another, in dependencies too", async () => {
  const dependencies = ["lib@agent-skills", "far@healthcare"];
  const registry = await registryWith({ app: manifestOf("app", { dependencies }), lib: {} }, { name: "agent-skills" });
  const feed = await feedAt(feedOf(registry, "agent-skills"));
  expect(feed).toMatchObject({
    name: "plugport-agent-skills",
    allowCrossMarketplaceDependenciesOn: ["plugport-healthcare"],
  });
  expect((await clone(feed.plugins[0].source.url)).json(MANIFEST).dependencies).toEqual([
    { name: "lib" },
    { name: "far", marketplace: "plugport-healthcare" },
  ]);
});

test("renames are carried to the end of their chain", async () => {
  const registry = await registryWith({ a: {} });
  for (const [former, name] of [
    ["a", "b"],
    ["b", "c"],
  ] as const)
    await registry.publish({
      [MARKETPLACE]: { name: "acme", renames: { [former]: name }, plugins: [{ name, source: "./plugins/a" }] },
    });
  const { renames, plugins } = await feedAt(feedOf(registry));
  expect([renames, (await clone(plugins[0].source.url)).json(MANIFEST).name]).toEqual([{ a: "c", b: "c" }, "c"]);
});

test("a revoked release leaves the feed and is not served, and a yanked one gives way to the last good one", async () => {
  const registry = await installing({ p: {}, q: {} });
  for (const name of ["p", "q"]) await registry.release(name, "1.1.0");
  const [p, q] = (await feedAt(feedOf(registry))).plugins;
  const withdraw = (path: string, version: string) =>
    registry.operator("POST", `/plugins/acme/${path}`, { version, reason: "Bad\u001b[2J" });
  await withdraw("p/revoke", "1.1.0");
  await withdraw("q/yank", "1.1.0");
  expect(await listedAt(feedOf(registry))).toEqual(["q@1.0.0"]);
  await expect(clone(p.source.url)).rejects.toThrow(String.raw`acme/p@1.1.0 is revoked: "Bad\u001b[2J"`);
  const direct = await fetch(`${p.source.url}/git-upload-pack`, {
    method: "POST",
    body: `0032want ${p.source.sha}\n00000009done\n`,
  });
  expect([direct.status, await (await clone(q.source.url)).git("rev-parse", "HEAD")]).toEqual([410, q.source.sha]);
  await withdraw("q/yank", "1.0.0");
  expect(await listedAt(feedOf(registry))).toEqual([]);
  expect((await summaryOf(registry)).leftOut.map(({ reason }) => reason.split(":")[0])).toEqual([
    "Its release 1.1.0 is revoked",
    "Its release 1.1.0 is yanked",
  ]);
});

test("a private registry's feeds take a token by HTTP Basic, which opens nothing else", async () => {
  const registry = await registryWith({ p: {} }, {}, { PLUGPORT_PRIVATE: "true" });
  const token = await (await userOf(registry, "dev")).token();
  const [{ source }] = (await feedAt(withToken(feedOf(registry), token))).plugins;
  expect(source.url).not.toContain(token);
  for (const url of [feedOf(registry), source.url]) {
    await expect(clone(url)).rejects.toThrow("could not read Username");
    await expect(clone(withToken(url, "wrong"))).rejects.toThrow("does not know that token");
    await clone(withToken(url, token));
    await clone(url.replace("//", `//${token}:@`));
  }
  expect(
    (await registry.anonymous("GET", "/plugins", undefined, { authorization: `Basic ${btoa(`a:${token}`)}` })).status,
  ).toBe(401);
  expect((await summaryOf(registry, OPERATOR)).commands).toMatchObject({ takesToken: true });
});

test("on a public registry, what took credentials is in the signed-in feed alone, and looks like what is missing", async () => {
  const registry = await startRegistry();
  const { url } = await serveGit(createRepository(marketplaceOf({ secret: {} }, { name: "inner" })).path, {
    login: "ci:pw",
  });
  await registry.add(url.replace("//", "//ci:pw@"));
  await registry.add(createRepository(marketplaceOf({ open: {} }, { name: "outer" })).path);
  await registry.operator("POST", "/collections", { name: "acme" });
  await registry.operator("POST", "/collections/acme/entries", { plugins: ["secret", "open"] });

  expect(await listedAt(feedOf(registry))).toEqual(["open@1.0.0"]);
  expect(await listedAt(withToken(feedOf(registry, "signed-in/acme"), registry.token))).toEqual([
    "open@1.0.0",
    "secret@1.0.0",
  ]);
  expect(await listedAt(withToken(feedOf(registry, "inner"), registry.token))).toEqual(["secret@1.0.0"]);
  expect([(await summaryOf(registry)).url, (await summaryOf(registry, OPERATOR)).url]).toEqual([
    "https://r.example/feeds/acme.git",
    "https://r.example/feeds/signed-in/acme.git",
  ]);
  const member = registry.as(await (await userOf(registry, "dev")).token());
  const answers = new Set<string>();
  for (const name of ["inner", "none", "inner/secret/1.0.0", "acme/secret/1.0.0", "acme/none/1.0.0"]) {
    const path = `/feeds/${name}.git/info/refs?service=git-upload-pack`;
    const { status, bytes } = await registry.anonymous("GET", path);
    answers.add(`${status} ${bytes.toString().split("\n")[0]} ${(await member("GET", path)).status}`);
  }
  expect([...answers]).toEqual(["401 Nothing public is at this address. 404"]);
});

test("a marketplace whose plugins all have dependencies still gets commands that install one", async () => {
  const registry = await registryWith({ app: manifestOf("app", { dependencies: ["far@other"] }) });
  await registry.add(createRepository(marketplaceOf({ far: {} }, { name: "other" })).path);
  expect((await summaryOf(registry)).commands.clients[1]?.install.slice(2)).toEqual([
    "codex plugin add far@other",
    "codex plugin add app@acme",
  ]);
});

test("a plugin's commands bring what it needs, or say why no client can", async () => {
  const { registry, release } = await installing({
    app: manifestOf("app", { dependencies: [{ name: "lib", version: "^1" }] }),
    lib: {},
  });
  const commandsOf = (name: string) =>
    commandsForPlugin(
      { registry, viewer: ANONYMOUS },
      { marketplace: "acme", name, version: "1.0.0" },
      "https://r.example",
    );
  const add = "plugin marketplace add https://r.example/feeds/acme.git";
  expect((await commandsOf("app")).clients.map(({ install }) => install)).toEqual([
    [`claude ${add}`, "claude plugin install app@acme"],
    [`codex ${add}`, "codex plugin add lib@acme", "codex plugin add app@acme"],
    [`copilot ${add}`, "copilot plugin install lib@acme", "copilot plugin install app@acme"],
  ]);
  await release("lib", "2.0.0");
  expect(await commandsOf("app")).toMatchObject({
    clients: [],
    obstacle: expect.stringContaining("app needs lib@^1, and the feed holds 2.0.0."),
  });
  expect((await commandsOf("lib")).obstacle).toContain("The feed holds 2.0.0.");
});
