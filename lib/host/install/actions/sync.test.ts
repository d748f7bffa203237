import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cloneOf, heard, installing, saysOf, sharedFilesOf, storeOf, versionsOf } from "../../../testing/host.ts";
import { serveGit, serveOnLoopback } from "../../../testing/loopback.ts";
import { registryWith, startRegistry, trustedHost } from "../../../testing/registry.ts";
import { createRepository, marketplaceOf, writeFiles } from "../../../testing/repository.ts";
import type { Host } from "../../index.ts";

function edit(host: Host, name: string, change: (plugins) => unknown) {
  const file = JSON.parse(readFileSync(join(host.project, name), "utf8"));
  change(file.plugins);
  writeFiles(host.project, { [name]: file });
}

function pointAt(host: Host, registry: string) {
  for (const name of ["plugport.json", "plugport.lock"])
    edit(host, name, (plugins) => (plugins["acme/p"].registry = registry));
}

/** A project whose plugin's pinned source is a git server of its own. */
async function fromGit() {
  const upstream = await serveGit(createRepository(marketplaceOf({ p: saysOf("one") })).path);
  const registry = await startRegistry();
  await registry.add(upstream.url);
  await registry.idle();
  const host = await trustedHost(registry.url);
  await host.install(["p"], { enable: true });
  upstream.requests.length = 0;
  return { host, registry, upstream };
}

test("one command restores the lock on a clean machine, and changes neither file", async () => {
  const { host, release } = await installing({ p: saysOf("one"), q: {} });
  await host.install(["q", "p"], { enable: true });
  await release("p", "2.0.0", saysOf("two"));
  const clone = await cloneOf(host);
  await expect(clone.sync({ offline: true })).rejects.toMatchObject({ code: "not-in-store" });
  expect(await clone.sync({ frozen: true })).toMatchObject({ restored: ["acme/p", "acme/q"], moves: [] });
  expect([sharedFilesOf(clone), await heard(clone)]).toEqual([sharedFilesOf(host), []]);
  await clone.trust();
  expect(await heard(clone)).toEqual(["one"]);
});

test("the lock is the same whatever order things were installed in, and lists what they run", async () => {
  const { host, url, read } = await installing({ p: saysOf("one"), q: {}, r: {} });
  const other = await trustedHost(url);
  await host.install(["r", "p", "q"]);
  for (const name of ["q", "p", "r"]) await other.install([name]);
  expect(sharedFilesOf(other)).toEqual(sharedFilesOf(host));
  expect(read("plugport.lock")).toMatch(/"acme\/p": \{\n +"version": "1.0.0",[^]*"detail": "sh [^]*"acme\/q"/);
});

test("another checkout on the same machine syncs offline, with no request", async () => {
  const { host, requests } = await installing({ p: {} });
  await host.install(["p"]);
  const [worktree, before] = [await cloneOf(host, { home: host.home }), requests.length];
  expect(await worktree.list()).toMatchObject([{ id: "acme/p", present: true }]);
  expect(await worktree.sync({ frozen: true, offline: true })).toMatchObject({ restored: [] });
  expect(requests).toHaveLength(before);
});

test.each([
  [
    "adds a plugin",
    (plugins) => (plugins["acme/r"] = {}),
    /acme\/r is not in plugport.lock/,
    ["p@1.0.0", "q@1.0.0", "r@1.0.0"],
  ],
  ["drops one", (plugins) => delete plugins["acme/q"], /acme\/q is in plugport.lock but not/, ["p@1.0.0"]],
  [
    "names another version",
    (plugins) => (plugins["acme/p"].version = " v2.0.0"),
    /version " ?v2.0.0"/,
    ["p@2.0.0", "q@1.0.0"],
  ],
  ["loses a field", (plugins) => delete plugins["acme/p"].registry, /the registry missing/, ["p@1.0.0", "q@1.0.0"]],
])("when the project file %s, frozen fails and sync follows it", async (_, change, message, versions) => {
  const { host, release } = await installing({ p: {}, q: {}, r: {} });
  await host.install(["p", "q"]);
  await release("p", "2.0.0");
  edit(host, "plugport.json", change);
  const before = sharedFilesOf(host);
  await expect(host.sync({ frozen: true })).rejects.toThrow(message);
  await expect((await cloneOf(host)).sync()).rejects.toMatchObject({ code: "project-untrusted" });
  expect(sharedFilesOf(host)).toEqual(before);
  await host.sync();
  await host.sync({ frozen: true });
  expect(await versionsOf(host)).toEqual(versions);
});

test("a lock cannot turn a registry's plugin into a link", async () => {
  const { host } = await installing({ p: {} });
  await host.install(["p"]);
  edit(host, "plugport.lock", (plugins) => Object.assign(plugins["acme/p"], { unpinned: true, source: "./x" }));
  await expect(host.sync({ frozen: true })).rejects.toMatchObject({ code: "lock-outdated" });
});

test("a registry that cannot be reached gives way to the pinned source", async () => {
  const { host, registry } = await fromGit();
  registry.stop();
  const onWarning = vi.fn();
  const clone = await cloneOf(host, { onWarning });
  await clone.trust();
  await clone.sync({ frozen: true });
  expect([await heard(clone), sharedFilesOf(clone)]).toEqual([["one"], sharedFilesOf(host)]);
  expect(onWarning.mock.calls).toMatchObject([[{ code: "not-audited" }], [{ code: "registry-unreachable" }]]);
});

test.each([401, 403, 404, 410, 429, 500])("a registry that answers %d does not", async (status) => {
  const { host, upstream } = await fromGit();
  const { url } = await serveOnLoopback((_, response) => response.writeHead(status).end());
  pointAt(host, url);
  const clone = await cloneOf(host);
  await expect(clone.sync()).rejects.toThrow(`answered ${status}`);
  expect([upstream.requests, storeOf(clone)]).toEqual([[], []]);
});

test("the release hash decides on a pinned source too", async () => {
  const { host, registry } = await fromGit();
  registry.stop();
  const impostor = createRepository(marketplaceOf({ p: saysOf("other") }));
  const source = `git-subdir+file://${impostor.path}@${impostor.git("rev-parse", "HEAD")}:plugins/p`;
  edit(host, "plugport.lock", (plugins) => (plugins["acme/p"].source = source));
  const clone = await cloneOf(host);
  await expect(clone.sync({ frozen: true })).rejects.toMatchObject({ code: "release-mismatch" });
  expect(storeOf(clone)).toEqual([]);
});

test("with only a mirror in reach, the same releases come from it", async () => {
  const { host, stop } = await installing({ p: saysOf("one") });
  const [{ digest }] = await host.install(["p"]);
  stop();
  const mirror = await registryWith({ p: saysOf("one") });
  const clone = await cloneOf(host, { registry: mirror.url });
  expect((await clone.sync({ frozen: true })).plugins).toMatchObject([{ digest, present: true }]);
});

test("a registry with other content under a locked version is refused", async () => {
  const { host } = await installing({ p: {} });
  await host.install(["p"]);
  const impostor = await registryWith({ p: { other: "" } });
  const moved = await trustedHost(impostor.url, { project: host.project });
  await expect(moved.install(["p@1.0.0"])).rejects.toMatchObject({ code: "version-changed" });
});

test("a token goes to its own registry, whatever the project file names", async () => {
  const { host } = await installing({ p: {} });
  await host.install(["p"]);
  const listen = async () => {
    const tokens = new Set<string | undefined>();
    const server = await serveOnLoopback(({ headers }, response) => {
      tokens.add(headers.authorization);
      response.writeHead(404).end();
    });
    return { ...server, tokens };
  };
  const [own, other] = [await listen(), await listen()];
  vi.stubEnv("PLUGPORT_REGISTRY", own.url);
  vi.stubEnv("PLUGPORT_TOKEN", "from-environment");
  for (const registry of [other.url, `${own.url}/elsewhere`, own.url]) {
    pointAt(host, registry);
    for (const options of [{}, { token: "from-caller" }]) {
      const clone = await cloneOf(host, options);
      await clone.trust();
      for (const call of ["sync", "update", "diff"]) await expect(clone[call]()).rejects.toThrow("answered 404");
    }
    if (registry !== own.url) expect([...other.tokens, ...own.tokens].filter(Boolean)).toEqual([]);
  }
  expect([...own.tokens]).toEqual([undefined, "Bearer from-environment", "Bearer from-caller"]);
});

test("a cut download is tried again, and if it is always cut nothing changes", async () => {
  const { host, anonymous } = await installing({ p: { "a.txt": "x".repeat(5000) } });
  await host.install(["p"]);
  let cuts = 2;
  const { url } = await serveOnLoopback(({ url: path = "" }, response) => {
    void anonymous("GET", path).then(({ bytes }) => {
      if (!path.includes("/archives/") || cuts-- <= 0) response.end(bytes);
      else
        response
          .writeHead(200, { "content-length": bytes.length })
          .write(bytes.subarray(0, 40), () => response.destroy());
    });
  });
  pointAt(host, url);
  const clone = await cloneOf(host);
  await expect(clone.sync()).rejects.toMatchObject({ code: "registry-unreachable" });
  expect(storeOf(clone)).toEqual([]);
  cuts = 1;
  expect((await clone.sync()).restored).toEqual(["acme/p"]);
});

test("sync repairs changed and missing files, in both scopes", async () => {
  const { host } = await installing({ p: saysOf("p"), q: saysOf("q") });
  const [p] = await host.install(["p"], { enable: true });
  const [q] = await host.install(["q"], { enable: true, scope: "user" });
  writeFiles(p.path, saysOf("changed"));
  rmSync(q.path, { recursive: true });
  expect((await host.sync()).restored).toEqual(["acme/p", "acme/q"]);
  expect(await heard(host)).toEqual(["q", "p"]);
});

test("a release that its registry no longer serves is named, with a way out", async () => {
  const { host, registry, upstream } = await fromGit();
  await registry.operator("DELETE", "/marketplaces/acme");
  await expect((await cloneOf(host)).sync()).rejects.toMatchObject({
    message: `${registry.url} does not serve acme/p@1.0.0.`,
    hint: expect.stringMatching(/uninstall acme\/p.*git-subdir/),
  });
  expect(upstream.requests).toEqual([]);
});
