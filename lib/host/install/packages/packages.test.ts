import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { homeWith } from "../../../testing/home.ts";
import { cloneOf, installing, sharedFilesOf, storeOf } from "../../../testing/host.ts";
import { serveNpm } from "../../../testing/npm.ts";
import { trustedHost } from "../../../testing/registry.ts";
import { createRepository, folderOf, link, MANIFEST, writeFiles } from "../../../testing/repository.ts";
import { scratch } from "../../../testing/scratch.ts";

const codeOf = (dependencies: object, more = {}) => ({
  [MANIFEST]: null,
  "package.json": { name: "p", version: "1.0.0", dependencies: { "@kodine-ai/plugin": "*", ...dependencies } },
  "index.js": 'console.log(require("greeting"));',
  ...more,
});
const run = ({ path }: { path: string }) => execFileSync(process.execPath, [path], { encoding: "utf8" }).trim();

async function npmWithGreeting() {
  const npm = await serveNpm();
  const marker = join(scratch(), "ran");
  homeWith({ ".npmrc": `registry=${npm.url}\nignore-scripts=false\nfetch-retries=0` });
  const word = (version: string) => npm.publish("word", version, { "index.js": `module.exports = "word ${version}";` });
  await word("1.0.0");
  await npm.publish("greeting", "1.0.0", {
    "package.json": {
      name: "greeting",
      version: "1.0.0",
      dependencies: { word: "^1.0.0" },
      peerDependencies: { "@kodine-ai/plugin": "^1.0.0" },
      scripts: { postinstall: `touch ${marker}` },
    },
    "index.js": 'module.exports = require("word");',
  });
  return { ...npm, marker, word };
}

test("packages are locked with their integrity, run no script, and come back the same", async () => {
  const npm = await npmWithGreeting();
  const { host, url, read } = await installing({ p: codeOf({ greeting: "^1.0.0" }) });
  const [plugin] = await host.install(["p"]);
  expect([plugin.packages, run(plugin), existsSync(npm.marker)]).toEqual([
    ["greeting@1.0.0", "word@1.0.0"],
    "word 1.0.0",
    false,
  ]);
  expect(JSON.parse(read("plugport.lock")).plugins["acme/p"].packages["node_modules/word"].integrity).toMatch(
    /^sha512-/,
  );
  expect(read("plugport.lock") + npm.requests.join()).not.toMatch(new RegExp(`${npm.address}|,@kodine`));

  await npm.word("1.1.0");
  npm.requests.length = 0;
  await (await trustedHost(url, { home: host.home })).install(["p"]);
  expect(npm.requests).toEqual([]);

  // Two projects on one machine, with other packages for one release.
  const later = await trustedHost(url);
  const [newer] = await later.install(["p"]);
  const clone = await cloneOf(host, { home: later.home });
  await expect(clone.sync({ offline: true })).rejects.toMatchObject({ code: "not-in-store" });
  const [restored] = (await clone.sync({ frozen: true })).plugins;
  expect([run(restored), run(newer), sharedFilesOf(clone)]).toEqual(["word 1.0.0", "word 1.1.0", sharedFilesOf(host)]);
  await later.uninstall("p");
  await later.gc();
  expect([run(restored), readdirSync(join(later.home, "store/.packages")).length]).toEqual(["word 1.0.0", 1]);
});

test("a package that is not what was locked is refused, and a changed one is found and repaired", async () => {
  const npm = await npmWithGreeting();
  const { host } = await installing({ p: codeOf({ greeting: "1.0.0" }) });
  const [plugin] = await host.install(["p"]);
  writeFiles(join(plugin.path, "../node_modules"), { "word/index.js": "" });
  expect((await host.doctor()).problems).toMatchObject([
    { code: "packages-changed", message: expect.stringContaining("word/index.js") },
  ]);
  await host.sync();
  expect(run(plugin)).toBe("word 1.0.0");

  await npm.publish("word", "1.0.0", { "index.js": "other" });
  homeWith({ ".npmrc": `registry=${npm.url}\nfetch-retries=0` });
  const clone = await cloneOf(host);
  await expect(clone.sync({ frozen: true })).rejects.toMatchObject({
    code: "integrity-mismatch",
  });
  expect(storeOf(clone)).toEqual([]);
});

test("the publisher's own lockfile counts, and a change of packages asks", async () => {
  const npm = await npmWithGreeting();
  const { dist } = (await (await fetch(`${npm.url}/word`)).json()).versions["1.0.0"];
  await npm.word("1.1.0");
  const packages = {
    "node_modules/word": { version: "1.0.0", integrity: dist.integrity, resolved: "http://127.0.0.1:9/word.tgz" },
  };
  const { host, publish } = await installing({
    p: codeOf({ greeting: "1.0.0" }, { "package-lock.json": { packages } }),
  });
  expect(run((await host.install(["p"]))[0])).toBe("word 1.0.0");
  await publish({ "plugins/p/package.json": codeOf({ greeting: "1.0.0", word: "^1.1.0" })["package.json"] });
  await expect(host.update()).rejects.toMatchObject({
    changes: [{ packages: { added: ["word@1.1.0"], removed: ["word@1.0.0"] } }],
  });
});

test("a linked folder gets its packages unless it has its own, and what is not installed is said", async () => {
  await npmWithGreeting();
  const onWarning = vi.fn();
  const host = await trustedHost(undefined, { onWarning });
  const [plugin] = await host.install([folderOf(codeOf({ greeting: "1.0.0", built: "git+file:///nowhere" }))]);
  expect(run(plugin)).toBe("word 1.0.0");
  expect(onWarning.mock.calls).toMatchObject([
    [{ code: "packages-not-installed", message: expect.stringContaining("built@git") }],
  ]);
  await host.uninstall("p");
  const own = folderOf(codeOf({ greeting: "1.0.0" }, { "node_modules/greeting.js": 'module.exports = "mine";' }));
  expect(run((await host.install([own]))[0])).toBe("mine");
});

test("a package that needs one from git is refused, and git is never run", async () => {
  const npm = await npmWithGreeting();
  const marker = join(scratch(), "ran");
  const { path } = createRepository({
    "package.json": { name: "built", version: "1.0.0", scripts: { prepare: `touch ${marker}` } },
  });
  await npm.publish("wrapper", "1.0.0", {
    "package.json": { name: "wrapper", version: "1.0.0", dependencies: { built: `git+file://${path}` } },
  });
  const { host } = await installing({ p: codeOf({ wrapper: "1.0.0" }) });
  await expect(host.install(["p"])).rejects.toMatchObject({ code: "packages-failed" });
  expect([existsSync(marker), await host.list()]).toEqual([false, []]);
});

test("a Claude Code plugin whose packages cannot be had comes without them, says so, and gets them by update", async () => {
  const npm = await npmWithGreeting();
  const onWarning = vi.fn();
  const files = {
    "package.json": { dependencies: { greeting: "2.0.0" } },
    "index.js": 'console.log(require("greeting"));',
  };
  const { host } = await installing({ p: files }, { onWarning });
  expect(await host.install(["p"])).toMatchObject([{ format: "claude", packages: [] }]);
  expect([onWarning.mock.calls, (await host.doctor()).problems]).toMatchObject([
    [[{ code: "packages-missing" }]],
    [{ code: "packages-missing" }],
  ]);

  await npm.publish("greeting", "2.0.0", { "index.js": 'module.exports = "hello";' });
  expect((await (await cloneOf(host)).sync({ frozen: true })).plugins).toMatchObject([{ packages: [] }]);
  expect((await host.update("p", { yes: true })).moves).toHaveLength(1);
  expect(run((await host.list())[0])).toBe("hello");
});

test("a stranger's lockfile does not choose the packages of another project", async () => {
  const npm = await npmWithGreeting();
  await npm.publish("other", "1.0.0", { "index.js": 'module.exports = "other";' });
  const { integrity } = (await (await fetch(`${npm.url}/other`)).json()).versions["1.0.0"].dist;
  const { host, url, read } = await installing({ p: codeOf({ greeting: "1.0.0" }) });
  await host.install(["p"]);
  const [stranger, lock] = [await cloneOf(host), JSON.parse(read("plugport.lock"))];
  lock.plugins["acme/p"].packages["node_modules/word"] = { name: "other", version: "1.0.0", integrity };
  writeFiles(stranger.project, { "plugport.lock": lock });
  expect(run((await stranger.sync({ frozen: true })).plugins[0])).toBe("other");
  expect(run((await (await trustedHost(url, { home: stranger.home })).install(["p"]))[0])).toBe("word 1.0.0");
});

test("a project's .npmrc cannot send Plugport's token anywhere", async () => {
  const npm = await serveNpm({ token: "dummy-token" });
  await npm.publish("greeting", "1.0.0", { "index.js": "" });
  homeWith({ ".npmrc": `registry=${npm.url}\nfetch-retries=0` });
  vi.stubEnv("PLUGPORT_TOKEN", "dummy-token");
  const host = await trustedHost(undefined);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(host.project);
  onTestFinished(() => cwd.mockRestore());
  const plugin = folderOf(codeOf({ greeting: "1.0.0" }));
  const sending = (variable: string) =>
    writeFiles(host.project, { "package.json": {}, ".npmrc": `//${npm.address}/:_authToken=\${${variable}}` });
  sending("PLUGPORT_TOKEN");
  await expect(host.install([plugin])).rejects.toMatchObject({ code: "packages-failed" });
  await expect(host.install(["npm:greeting"])).rejects.toMatchObject({ code: "fetch-failed" });
  vi.stubEnv("NPM_TOKEN", "dummy-token");
  sending("NPM_TOKEN");
  expect(await host.install([plugin, "npm:greeting"])).toHaveLength(2);
});

test("in a linked folder, only Plugport's own links are ever replaced", async () => {
  const npm = await npmWithGreeting();
  const host = await trustedHost(undefined);
  const folder = writeFiles(join(host.project, "p"), codeOf({ greeting: "1.0.0" }));
  const [plugin] = await host.install(["./p"], { enable: true });
  const colleague = await cloneOf(host);
  writeFiles(colleague.project, { "p/node_modules": null });
  await colleague.sync({ frozen: true });
  expect(run((await colleague.trust())[0])).toBe("word 1.0.0");

  await npm.word("1.1.0");
  writeFiles(folder, { ...codeOf({ greeting: "1.0.0", word: "1.1.0" }), "node_modules/mine/index.js": "" });
  await host.update("p", { yes: true });
  expect([run(plugin), existsSync(join(folder, "node_modules/mine/index.js"))]).toEqual(["word 1.1.0", true]);

  const moved = await trustedHost(undefined, { project: host.project });
  rmSync(host.home, { recursive: true });
  await moved.sync({ yes: true });
  expect(run(plugin)).toBe("word 1.1.0");

  const elsewhere = folderOf({});
  writeFiles(folder, { node_modules: link(elsewhere) });
  await moved.sync();
  expect(readdirSync(elsewhere)).toEqual([]);
  expect((await moved.doctor()).problems).toContainEqual(expect.objectContaining({ code: "packages-missing" }));
});
