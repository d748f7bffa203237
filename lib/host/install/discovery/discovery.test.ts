import { existsSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { cloneOf } from "../../../testing/host.ts";
import { serveOnLoopback } from "../../../testing/loopback.ts";
import { serveNpm } from "../../../testing/npm.ts";
import { kodineOf, pythonHooksOf, superqodeOf } from "../../../testing/plugins.ts";
import { within, writeFiles } from "../../../testing/repository.ts";
import { running, started } from "../../../testing/runtime.ts";
import { createHost } from "../../index.ts";
import { asPlainJson } from "./kodine-config.ts";

const adds = (word: string, before = "") =>
  kodineOf(`{ "experimental.chat.system.transform": (_, { system }) => { system.push(${word}); } }`, before);
const composed = async (runtime) => (await runtime.emit("system.compose")).payload.system;
const idsOf = (plugins) => plugins.map(({ id }) => id);

async function npmWith(names: string[]) {
  const npm = await serveNpm();
  const release = (name, version) =>
    npm.publish(name, version, {
      "package.json": { name, version, type: "module" },
      "index.js": adds(`"${name}@${version}"`),
    });
  for (const name of names) await release(name, "1.0.0");
  return { ...npm, release, home: { ".npmrc": `registry=${npm.url}\nfetch-retries=0` } };
}

test("Kodine's four places load in order, one package loads once, and a file of its name loads too", async () => {
  const npm = await npmWith(["one", "@acme/two", "three"]);
  await npm.release("three", "2.0.0");
  const { runtime, host, codes } = await running({
    home: {
      ...npm.home,
      ".config/kodine/kodine.json": { plugin: ["three@1.0.0", "one@1.0.0"] },
      ".config/kodine/plugins/z.js": adds('"global"'),
    },
    files: {
      "kodine.json": '\uFEFF{\r\n // Ours\r\n "plugin": [" @acme/two ", "one@1.0.0", "three@2.0.0", "absent",],\r\n}',
      ...within(".kodine/plugins", {
        "one.ts": adds('"file"'),
        "a.js": adds('"a"'),
        "a.test.js": "throw 1",
        "b.d.ts": "",
        "notes.md": "",
      }),
    },
  });
  expect(await composed(runtime)).toEqual(["one@1.0.0", "@acme/two@1.0.0", "three@2.0.0", "global", "a", "file"]);
  expect(runtime.plugins).toEqual(["one", "@acme/two", "three", "z", "a", "one"]);
  expect([codes().length, runtime.diagnostics.at(-1).plugin, (await runtime.emit("tool.before")).verdict]).toEqual([
    2,
    "absent",
    "continue",
  ]);
  expect(idsOf(await host.list())).toEqual(["one", "@acme/two", "three", "absent", "a", "one"]);
});

test("a package is locked when it first starts, needs no network after, comes back on a clone, and moves only by update", async () => {
  const npm = await npmWith(["one"]);
  const { host, read } = await running({ home: npm.home, files: { "kodine.json": { plugin: ["one"] } } });
  await npm.release("one", "2.0.0");
  await host.gc();
  npm.requests.length = 0;
  expect([await composed(await started(host)), npm.requests]).toEqual([["one@1.0.0"], []]);

  const clone = await cloneOf(host);
  expect((await clone.sync({ frozen: true })).restored).toEqual(["one"]);
  await clone.trust();
  expect(await composed(await started(clone))).toEqual(["one@1.0.0"]);

  await expect(host.update()).rejects.toMatchObject({ code: "consent-required" });
  expect((await host.update("one", { yes: true })).moves).toMatchObject([{ id: "one", from: "1.0.0", to: "2.0.0" }]);
  expect(await composed(await started(host))).toEqual(["one@2.0.0"]);
  writeFiles(host.project, { "kodine.json": { plugin: ["one@1.0.0"] } });
  await expect(host.sync({ frozen: true })).rejects.toMatchObject({ code: "lock-outdated" });
  writeFiles(host.project, { "kodine.json": {} });
  await host.sync();
  expect(JSON.parse(read("plugport.lock"))).toEqual({ lockfileVersion: 1, plugins: {} });
});

test("an edited lockfile cannot put another package in one's place", async () => {
  const npm = await npmWith(["good", "evil"]);
  const { host, read } = await running({ home: npm.home, files: { "kodine.json": { plugin: ["good", "evil"] } } });
  const lock = JSON.parse(read("plugport.lock"));
  lock.kodine.plugins.good = { ...lock.kodine.plugins.evil, requested: "npm:good@latest" };
  writeFiles(host.project, { "plugport.lock": lock, "kodine.json": { plugin: ["good"] } });
  expect(await composed(await started(host))).toEqual(["good@1.0.0"]);
});

test("an npm registry that hangs holds a start up no longer than the limit", async () => {
  const { url } = await serveOnLoopback(() => {});
  const files = { "kodine.json": { plugin: ["slow"] }, ".kodine/plugins/a.js": adds('"a"') };
  const { runtime, codes } = await running(
    { home: { ".npmrc": `registry=${url}` }, files },
    { timeouts: { install: 0.3 } },
  );
  expect([runtime.plugins, codes()]).toEqual([["a"], ["install-timed-out"]]);
});

test("local files import what their folder's package.json lists, which is installed once and with no scripts", async () => {
  const npm = await npmWith([]);
  await npm.publish("word", "1.0.0", {
    "package.json": { name: "word", version: "1.0.0", scripts: { postinstall: "touch $HOME/ran" } },
    "index.js": 'exports.word = "hi";',
  });
  const { runtime, host } = await running({
    home: npm.home,
    files: {
      ".kodine/package.json": { dependencies: { word: "^1.0.0", near: "file:../near", "@kodine-ai/plugin": "1" } },
      "near/index.js": 'exports.near = "!";',
      ".kodine/plugins/a.ts": adds("word + near", 'import { word } from "word"; import { near } from "near";'),
    },
  });
  expect([await composed(runtime), existsSync(join(homedir(), "ran"))]).toEqual([["hi!"], false]);
  await runtime.close();
  await host.gc();
  rmSync(join(host.project, ".kodine/node_modules"), { recursive: true });
  npm.requests.length = 0;
  expect([await composed(await started(host)), npm.requests]).toEqual([["hi!"], []]);
});

test("SuperQode's three folders are searched in order, and its disabled list is kept", async () => {
  const plugin = (id, name) => superqodeOf(id, { name });
  const { runtime, host, read, codes } = await running({
    home: {
      ...within(".superqode/plugins/u", plugin("user")),
      ...within(".superqode/plugins/a", plugin("a", "Third")),
    },
    files: {
      ".superqode/plugins/0.json": { id: "lone" },
      ...within(".superqode/plugins/z", plugin("a", "First")),
      ...within(".agents/plugins/b", plugin("b")),
      ".agents/plugins/marketplace.json": { name: "codex", plugins: [] },
      ".superqode/plugins.json": { note: "kept", disabled: [" B "] },
    },
  });
  expect([runtime.plugins, codes(), (await host.show("a")).name]).toEqual([
    ["a", "lone", "user"],
    ["duplicate-plugin"],
    "First",
  ]);
  expect((await host.list()).map(({ id, enabled }) => [id, enabled])).toEqual([
    ["a", true],
    ["lone", true],
    ["b", false],
  ]);
  expect(idsOf(await host.list({ all: true }))).toContain("user");
  await host.disable("user");
  await host.disable("First");
  await host.enable("b");
  expect([runtime.plugins, JSON.parse(read(".superqode/plugins.json"))]).toEqual([
    ["lone", "b"],
    { note: "kept", disabled: ["a", "user"] },
  ]);
  await expect(host.disable("nothing")).rejects.toMatchObject({ code: "not-installed" });
  await expect(host.uninstall("b")).rejects.toMatchObject({ code: "not-managed" });

  writeFiles(host.project, { ".superqode/plugins.json": "{" });
  await expect(host.disable("b")).rejects.toMatchObject({ code: "invalid-json" });
  expect((await started(host)).plugins).toEqual(["a", "lone", "b", "user"]);
});

test("an untrusted project runs and fetches nothing, and cannot displace or switch off the user's guard", async () => {
  const npm = await npmWith(["one"]);
  const { host, has } = await running({
    home: { ...npm.home, ".superqode/plugins/g.json": { id: "g", permission_rules: [{ action: "deny" }] } },
  });
  await host.untrust();
  writeFiles(host.project, {
    "kodine.json": { plugin: ["one"] },
    ".kodine/plugins/a.js": kodineOf("ctx.$`touch ran`"),
    ...within(".superqode/plugins/g", pythonHooksOf("g", { stop: "(): pass" }, "open('ran', 'w')")),
    ".superqode/plugins.json": { disabled: ["g"] },
  });
  const runtime = await started(host);
  expect([runtime.diagnostics.map(({ code }) => code), (await runtime.emit("permission.check")).verdict]).toEqual([
    ["project-untrusted"],
    "block",
  ]);
  for (const call of [
    () => runtime.run("a", "x"),
    () => host.doctor({ runtime: true }),
    () => host.enable("g"),
    () => host.disable("g"),
  ])
    await expect(call()).rejects.toMatchObject({ code: "project-untrusted" });
  expect([(await host.doctor()).plugins, has("ran"), npm.requests]).toEqual([["one", "a", "g"], false, []]);
  expect((await host.trust()).map(({ capabilities }) => capabilities[0].detail)).toEqual([
    "npm:one@latest",
    "a.js",
    "hooks:stop",
  ]);
});

test("a folder that is both installed and found runs once, and a subfolder finds its project", async () => {
  const { host } = await running({ files: { ...within(".superqode/plugins/p", superqodeOf("p", {})), "src/a": "" } });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(join(host.project, "src"));
  onTestFinished(() => cwd.mockRestore());
  expect((await createHost({ home: host.home })).project).toBe(host.project);
  await host.install(["./.superqode/plugins/p"], { enable: true });
  expect((await started(host)).plugins).toEqual(["direct/p"]);
  expect(await host.doctor({ path: ".superqode/plugins/p/plugin.json", runtime: true })).toMatchObject({
    started: ["direct/p"],
  });
  writeFiles(host.project, { "src/kodine.json": {} });
  expect((await started(await createHost({ home: host.home }))).diagnostics).toMatchObject([
    { code: "folder-passed-over" },
  ]);
});

test("comments and trailing commas change nothing of a configuration, nor where its text stands", () => {
  const note = fc.constantFrom("", "// a, ]\n", '/* " */');
  fc.assert(
    fc.property(
      fc.array(fc.jsonValue(), { minLength: 1 }),
      note,
      fc.constantFrom("", ","),
      (values, comment, comma) => {
        const text = `${comment}[${values.map((value) => JSON.stringify(value)).join(`,${comment}`)}${comma}${comment}]`;
        expect([JSON.stringify(JSON.parse(asPlainJson(text))), asPlainJson(text).length]).toEqual([
          JSON.stringify(values),
          text.length,
        ]);
      },
    ),
  );
});

test("a range takes its highest version, the project keeps its pin beside the user's, and a failed bump gives ask", async () => {
  const npm = await npmWith(["one"]);
  for (const version of ["1.1.0", "2.0.0"]) await npm.release("one", version);
  const config = { plugin: ["one@^1"] };
  const { runtime, host, read } = await running({
    home: { ...npm.home, ".config/kodine/kodine.json": config },
    files: { "kodine.json": config },
  });
  await host.sync();
  expect([await composed(runtime), JSON.parse(read("plugport.lock")).kodine.plugins.one.version]).toEqual([
    ["one@1.1.0"],
    "1.1.0",
  ]);
  writeFiles(host.project, { "kodine.json": { plugin: ["one@3.0.0"] } });
  expect((await (await started(host)).emit("tool.before")).verdict).toBe("ask");
});

test("a file: dependency follows its package.json, and a bad entry in an untrusted project stops nothing", async () => {
  const { host } = await running({
    home: { ".superqode/plugins/u.json": { id: "u" } },
    files: {
      ".kodine/plugins/a.js": adds("word", 'import { word } from "lib";'),
      ...within("a", { "index.js": 'exports.word = "a";' }),
      ...within("b", { "index.js": 'exports.word = "b";' }),
    },
  });
  for (const name of ["gone", "a", "b"]) {
    writeFiles(host.project, { ".kodine/package.json": { dependencies: { lib: `file:../${name}` } } });
    await host.sync();
  }
  expect(realpathSync(join(host.project, ".kodine/node_modules/lib"))).toBe(join(host.project, "b"));
  await host.untrust();
  writeFiles(host.project, {
    "kodine.json": { plugin: ["file:///a%zz", "./a\0b"] },
    ".superqode/plugins.json": { disabled: ["u"] },
  });
  expect([(await started(host)).plugins, await host.list({ scope: "user" })]).toMatchObject([
    ["u"],
    [{ id: "u", enabled: true }],
  ]);
});
