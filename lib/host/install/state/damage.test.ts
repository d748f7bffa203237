import { existsSync, readdirSync, readFileSync, symlinkSync, lstatSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../../format/digest.ts";
import { cloneOf, heard, installing, saysOf, sharedFilesOf, versionsOf } from "../../../testing/host.ts";
import { trustedHost } from "../../../testing/registry.ts";
import { createRepository, folderOf, link, writeFiles } from "../../../testing/repository.ts";

async function project() {
  const registry = await installing({ p: saysOf("p"), q: {}, r: {} });
  const { host } = registry;
  await host.install(["p", "q"], { enable: true });
  await registry.release("q", "2.0.0");
  const paths = {
    "plugport.json": join(host.project, "plugport.json"),
    "plugport.lock": join(host.project, "plugport.lock"),
    personal: join(host.home, "projects", `${sha256(host.project)}.json`),
  };
  return { ...registry, paths };
}

const copiesOf = (path: string) =>
  readdirSync(dirname(path))
    .filter((name) => name.includes(".damaged-"))
    .map((name) => readFileSync(join(dirname(path), name), "utf8"));

test.each([
  ["plugport.json", "is emptied", () => ""],
  ["plugport.json", "is zeroed", (text) => "\0".repeat(text.length)],
  ["plugport.lock", "is emptied", () => ""],
  ["plugport.lock", "is cut short", (text) => text.slice(0, 300)],
  ["plugport.lock", "loses a field", (text) => text.replace(/ *"digest".*\n/, "")],
  ["plugport.lock", "loses its version", (text) => text.replace(/ *"lockfileVersion".*\n/, "")],
])("when %s %s, all goes on, and the damaged copy is kept", async (name, _, damage) => {
  const { host, paths } = await project();
  const whole = sharedFilesOf(host);
  const damaged = damage(readFileSync(paths[name], "utf8"));
  writeFileSync(paths[name], damaged);
  await host.gc();
  expect([await versionsOf(host), await heard(host)]).toEqual([["p@1.0.0", "q@1.0.0"], ["p"]]);
  expect(await host.doctor()).toMatchObject({
    ok: false,
    problems: [{ hint: expect.stringContaining("plugport sync") }],
  });
  await expect(host.sync({ frozen: true })).rejects.toMatchObject({ code: "lock-outdated" });
  await host.sync({ offline: true });
  expect([sharedFilesOf(host), copiesOf(paths[name]), (await host.doctor()).ok]).toEqual([whole, [damaged], true]);

  writeFileSync(paths[name], damaged);
  await host.uninstall("q");
  expect(await host.sync({ frozen: true })).toMatchObject({ plugins: [{ id: "acme/p", enabled: true }] });
});

test("on a machine with no record of it, one bad lock record costs only that plugin its version", async () => {
  const { host, paths } = await project();
  writeFileSync(paths["plugport.lock"], readFileSync(paths["plugport.lock"], "utf8").replace(/ *"digest".*\n/, ""));
  const clone = await cloneOf(host);
  expect(await versionsOf(clone)).toEqual(["q@1.0.0"]);
  await clone.trust();
  await clone.sync({ yes: true });
  expect(await versionsOf(clone)).toEqual(["p@1.0.0", "q@1.0.0"]);
});

test("a damaged record of trust grants nothing, and lets no guarded call through", async () => {
  const { host, paths } = await project();
  writeFileSync(paths.personal, "{");
  expect(await (await host.start()).emit("tool.before", {})).toMatchObject({ verdict: "ask", context: [] });
  await expect((await trustedHost(undefined, { home: host.home })).gc()).rejects.toMatchObject({
    code: "damaged-state",
  });
  expect((await host.gc()).removed).toEqual([]);
  await host.sync();
  expect(await (await host.start()).emit("tool.before", {})).toMatchObject({
    verdict: "ask",
    reason: expect.stringContaining("trust yes"),
  });
  await host.trust();
  expect([await heard(host), copiesOf(paths.personal)]).toEqual([["p"], ["{"]]);
});

test.each([
  ["a trailing comma", (text) => text.replace("true\n", "true,\n"), /plugport.json:\d+:\d+.*not valid JSON/],
  ["a merge conflict", (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> other\n`, /plugport.json:1:1/],
  ["a misspelt key", (text) => text.replace("plugins", "Plugin"), /:2:3: "Plugin" is not a known key/],
  ["a list for a map", () => '{ "plugins": [] }', /"plugins" is \[\]/],
])("a project file with %s is never rewritten, and what was approved runs on", async (_, damage, message) => {
  const { host, paths, read } = await project();
  const typed = damage(read("plugport.json"));
  writeFileSync(paths["plugport.json"], typed);
  for (const change of [() => host.install(["r"]), () => host.sync(), () => host.uninstall("q")])
    await expect(change()).rejects.toThrow(message);
  expect([read("plugport.json"), await versionsOf(host), await heard(host)]).toEqual([
    typed,
    ["p@1.0.0", "q@1.0.0"],
    ["p"],
  ]);
});

test("a mistyped record is named and kept as typed while others change", async () => {
  const { host, paths, read } = await project();
  const typed = read("plugport.json")
    .replace('"enabled": true', '"enabled": "no"')
    .replace('"plugins": {', '"plugins": { "../x": {},');
  writeFileSync(paths["plugport.json"], typed);
  await host.install(["r"]);
  await host.uninstall("q");
  expect(JSON.parse(read("plugport.json")).plugins).toMatchObject({
    "acme/p": { enabled: "no" },
    "../x": {},
    "acme/r": {},
  });
  expect((await host.doctor()).problems.map(({ message }) => message).join()).toMatch(/"\.\.\/x"[^]*enabled" is "no"/);
});

test("a lockfile of a later Plugport is left alone", async () => {
  const { host, read } = await project();
  const later = '{ "lockfileVersion": 2, "plugins": {} }';
  writeFiles(host.project, { "plugport.lock": later });
  await expect(host.sync()).rejects.toMatchObject({ code: "newer-format" });
  expect(read("plugport.lock")).toBe(later);
});

test("sync settles a merge conflict in the lockfile with both sides' releases", async () => {
  const { url, release } = await installing({ p: {}, q: {}, r: {} });
  const { path, git, commit } = createRepository({ "a.txt": "" });
  const host = await trustedHost(url, { project: path });
  await host.install(["p"]);
  commit({});
  const wishes = JSON.parse(sharedFilesOf(host)[0]);
  for (const name of ["q", "r"]) {
    git("checkout", "--quiet", "-b", name, "main");
    await host.install([name]);
    commit({});
    await release(name, "2.0.0");
    wishes.plugins[`acme/${name}`] = { registry: url };
  }
  expect(() => git("merge", "q")).toThrow("merge");
  writeFiles(path, { "plugport.json": wishes });
  const colleague = await trustedHost(url, { project: path });
  await colleague.sync();
  await colleague.sync({ frozen: true });
  expect(await versionsOf(colleague)).toEqual(["p@1.0.0", "q@1.0.0", "r@1.0.0"]);
});

test("whatever is cut out of the lockfile, listing and the doctor still answer", async () => {
  const { host, paths, read } = await project();
  const whole = read("plugport.lock");
  await fc.assert(
    fc.asyncProperty(fc.nat(whole.length), fc.nat(120), async (from, length) => {
      writeFileSync(paths["plugport.lock"], whole.slice(0, from) + whole.slice(from + length));
      const [listed, { ok }] = [await host.list(), await host.doctor()];
      expect(listed.length === 2 || !ok).toBe(true);
      expect(await heard(host)).toEqual(["p"]);
    }),
    { numRuns: 60 },
  );
});

test("a project file that is a link stays one", async () => {
  const { host, paths } = await project();
  const real = join(host.project, "plugport.shared.json");
  renameSync(paths["plugport.json"], real);
  symlinkSync("plugport.shared.json", paths["plugport.json"]);
  await host.install(["r"]);
  expect([lstatSync(paths["plugport.json"]).isSymbolicLink(), readFileSync(real, "utf8")]).toEqual([
    true,
    expect.stringContaining("acme/r"),
  ]);
  expect(existsSync(join(host.home, "journal.json"))).toBe(false);
});

test("a plugin's approval outlasts a branch that lacks it", async () => {
  const { host, read } = await project();
  const [wanted, locked] = sharedFilesOf(host);
  writeFiles(host.project, { "plugport.json": { plugins: {} } });
  await host.sync();
  await host.gc();
  expect(read("plugport.lock")).not.toContain("acme/p");
  writeFiles(host.project, { "plugport.json": wanted, "plugport.lock": locked });
  await host.sync({ frozen: true });
  expect(await heard(host)).toEqual(["p"]);
});

test.each([
  ["plugport.lock", "password=dummy"],
  ["plugport.json", '{ "password": "dummy" }'],
])("a %s that links to some other file neither overwrites nor copies it", async (name, text) => {
  const { host } = await project();
  const target = join(folderOf({ credentials: text }), "credentials");
  writeFiles(host.project, { [name]: link(target) });
  await expect(host.install(["r"])).rejects.toMatchObject({ code: "linked-state" });
  expect([readFileSync(target, "utf8"), readdirSync(host.project)]).toEqual([text, ["plugport.json", "plugport.lock"]]);
});

test.each([
  ['"verison": "1.0.0"', /plugport.json:5:\d+: "verison" is not a known key/],
  ['"version": "^1.0.0"', /plugport.json:5:\d+: .*acme\/p.version" is "\^1.0.0"/],
])("sync names the line of %s", async (typed, message) => {
  const { host, read } = await project();
  writeFiles(host.project, { "plugport.json": read("plugport.json").replace('"enabled"', `${typed}, "enabled"`) });
  await expect(host.sync()).rejects.toThrow(message);
});
