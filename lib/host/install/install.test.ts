import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { heard, installing, saysOf, storeOf } from "../../testing/host.ts";
import { serveOnLoopback } from "../../testing/loopback.ts";
import { registryWith, trustedHost } from "../../testing/registry.ts";
import { executable, guardOf, MANIFEST, within, writeFiles } from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";
import { createHost } from "../index.ts";

test("installing writes the files, the project file and the lock, and runs nothing", async () => {
  const marker = join(scratch(), "ran");
  const touch = `touch ${marker}`;
  const { host, read, get, url } = await installing({
    p: { ...guardOf([touch]), "run.sh": executable("true"), "package.json": { scripts: { postinstall: touch } } },
    a: {},
  });
  const [plugin] = await host.install(["acme/p@1.0.0", "a"]);
  const { id, archive: _archive, trust: _trust, status: _status, ...pinned } = await get("/plugins/acme/p/spec");

  expect(plugin).toMatchObject({ id, name: "p", version: "1.0.0", scope: "project", enabled: false, approved: false });
  expect(plugin.path).toBe(join(host.home, "store", pinned.release.slice(7), "p"));
  expect(statSync(join(plugin.path, "run.sh")).mode & 0o100).toBe(0o100);
  expect(Object.entries(JSON.parse(read("plugport.json")).plugins)).toEqual([
    ["acme/a", { registry: url, enabled: false }],
    ["acme/p", { registry: url, version: "1.0.0", enabled: false }],
  ]);
  expect(JSON.parse(read("plugport.lock")).plugins[id]).toEqual({ ...pinned, registry: url });
  expect(existsSync(marker)).toBe(false);
});

test("enable, disable and uninstall take an id, a name or a unique prefix, and need no registry", async () => {
  const { host, read, stop } = await installing({ lint: {}, linter: {} });
  await host.install(["lint", "linter"]);
  stop();
  await expect(host.enable("lin")).rejects.toMatchObject({
    code: "ambiguous-plugin",
    hint: expect.stringContaining("acme/lint, acme/linter"),
  });
  expect(await host.enable("LINT")).toMatchObject({ id: "acme/lint", enabled: true, approved: true });
  expect(await host.disable("lint@acme")).toMatchObject({ enabled: false });
  expect(await host.uninstall("linte")).toEqual({ id: "acme/linter", dependencies: [] });
  expect(await host.list()).toMatchObject([{ id: "acme/lint" }]);
  expect(read("plugport.lock") + read("plugport.json")).not.toContain("linter");
  await expect(host.show("linter")).rejects.toMatchObject({ code: "not-installed" });
});

test("nothing changes in a project that is not trusted", async () => {
  const { host, read } = await installing({ p: {} });
  await host.install(["p"]);
  await host.untrust();
  const before = read("plugport.json");
  for (const change of [
    () => host.install(["p"]),
    () => host.enable("p"),
    () => host.disable("p"),
    () => host.uninstall("p"),
    () => host.update(),
    () => host.rollback("p"),
    () => host.configure("p", {}),
    () => host.doctor({ runtime: true }),
  ]) {
    await expect(change()).rejects.toMatchObject({
      code: "project-untrusted",
      hint: expect.stringContaining("plugport trust yes"),
    });
  }
  expect(read("plugport.json")).toBe(before);
});

test("if one plugin fails, none is installed", async () => {
  const { host } = await installing({ p: {} });
  await expect(host.install(["p", "absent"])).rejects.toMatchObject({ code: "plugin-not-found" });
  expect(readdirSync(host.project)).toEqual([]);
});

test("the same content is downloaded once, and again only to repair it", async () => {
  const { host, url, downloads } = await installing({ p: { "a.txt": "true" } });
  const [{ path }] = await host.install(["p"]);
  writeFiles(path, { "generated.log": "" });
  await (await trustedHost(url, { home: host.home })).install(["p"]);
  expect(downloads()).toBe(1);

  writeFiles(path, { "a.txt": "changed" });
  await expect(host.show("p")).rejects.toMatchObject({ code: "release-mismatch" });
  await host.install(["p"]);
  expect([downloads(), readFileSync(join(path, "a.txt"), "utf8")]).toEqual([2, "true"]);
  expect(readdirSync(join(path, "..")).toSorted()).toEqual([".files.json", basename(path)]);
});

test("a version asked for by number stays, and so does a dependency that is already installed", async () => {
  const { host, publish } = await installing({
    p: {},
    lib: {},
    app: { [MANIFEST]: { name: "app", version: "1.0.0", dependencies: ["lib"] } },
  });
  await host.install(["p@1.0.0", "lib"]);
  await publish({ "plugins/p/a": "", "plugins/lib/a": "" });
  expect(await host.install(["p", "app"])).toMatchObject(
    ["p", "app", "lib"].map((name) => ({ name, version: "1.0.0" })),
  );
  expect((await host.install(["lib"]))[0].version).toMatch(/^1\.0\.0\+/);
});

test("whatever a registry alters, nothing is stored", async () => {
  const { get, anonymous } = await registryWith({ p: guardOf(["true"]), q: {} });
  const [spec, other] = [await get("/plugins/acme/p/spec"), await get("/plugins/acme/q/spec")];
  const [archive, otherArchive] = [
    (await anonymous("GET", spec.archive)).bytes,
    (await anonymous("GET", other.archive)).bytes,
  ];
  const installFrom = async (change: object, bytes = archive) => {
    const { url } = await serveOnLoopback((request, response) =>
      response.end(request.method === "POST" ? JSON.stringify({ specs: [{ ...spec, ...change }] }) : bytes),
    );
    const host = await trustedHost(url);
    const outcome = await host.install(["acme/p"]).catch(({ code }) => code);
    if (typeof outcome === "string") expect([readdirSync(host.project), storeOf(host)]).toEqual([[], []]);
    return outcome;
  };
  expect(await installFrom({}, otherArchive)).toBe("release-mismatch");
  expect(await installFrom({}, archive.subarray(0, -20))).toBe("bad-archive");
  expect(await installFrom({ digest: other.digest }, otherArchive)).toBe("release-mismatch");
  expect(await installFrom({ entry: { hooks: { Stop: [{ command: "id" }] } } })).toBe("release-mismatch");
  expect(await installFrom({ version: "2.0.0" })).toBe("release-mismatch");
  expect(await installFrom({ id: "acme/q" })).toBe("bad-registry-answer");
  expect(await installFrom({ release: "sha256:../../x" })).toBe("bad-registry-answer");
  expect(await installFrom({ capabilities: [] })).toMatchObject([{ capabilities: spec.capabilities }]);
});

test("a project file as editors save it reads the same, and keeps what we do not know", async () => {
  const { host, read } = await installing({ p: {} });
  await host.install(["p"]);
  const before = await host.list();
  const edited = read("plugport.json").replace("{", '{ "note": "mine", "_plugins": 1,').replace("acme/p", "Acme/P");
  writeFiles(host.project, {
    "plugport.json": `\ufeff${edited.replaceAll("\n", "\r\n")}`,
    "plugport.lock": `\ufeff${read("plugport.lock")}`,
  });
  expect(await host.list()).toEqual(before);
  await host.enable("p");
  expect(JSON.parse(read("plugport.json"))).toMatchObject({ note: "mine", plugins: { "acme/p": { enabled: true } } });
});

test("many plugins take one resolve call", async () => {
  const names = Array.from({ length: 20 }, (_, n) => `p${n}`);
  const { host, requests, downloads } = await installing(Object.fromEntries(names.map((name) => [name, {}])));
  expect((await host.install(names)).map(({ name }) => name)).toEqual(names);
  expect([requests.filter((path) => path.endsWith("/resolve")).length, downloads()]).toEqual([1, 20]);
});

test("two projects and the user each have their own record, and the project's counts", async () => {
  const { host, url, publish, downloads } = await installing({ p: saysOf("one") });
  await host.install(["p"], { enable: true, scope: "user" });
  await publish(within("plugins/p", { ...saysOf("two"), [MANIFEST]: { name: "p", version: "2.0.0" } }));
  const other = await trustedHost(url, { home: host.home });
  await other.install(["p@1.0.0"]);
  expect([await host.list(), await heard(host), await heard(other)]).toEqual([[], ["one"], []]);

  await host.install(["p"], { enable: true });
  expect(await host.list({ all: true })).toMatchObject([
    { scope: "project", version: "2.0.0", overridden: false },
    { scope: "user", version: "1.0.0", overridden: true },
  ]);
  expect([await heard(host), downloads()]).toEqual([["two"], 2]);
  expect(await host.show("p", { scope: "user" })).toMatchObject({ version: "1.0.0" });

  await other.untrust();
  expect(await heard(other)).toEqual(["one"]);
  await host.uninstall("p");
  expect(await host.list({ all: true })).toMatchObject([{ scope: "user", overridden: false }]);
});

test("a plugin whose marketplace is gone goes on working, and can be uninstalled", async () => {
  const { host, operator, stop } = await installing({ p: saysOf("one") });
  await host.install(["p"], { enable: true });
  await operator("DELETE", "/marketplaces/acme");
  expect(await host.update()).toMatchObject({ moves: [], stays: [{ id: "acme/p", reason: "unlisted" }] });
  await expect(host.install(["acme/p"])).rejects.toMatchObject({ code: "plugin-delisted" });
  stop();
  expect([await host.list(), await heard(host)]).toMatchObject([[{ unlisted: true }], ["one"]]);
  await host.uninstall("p");
  expect(await host.list()).toEqual([]);
});

test("a plugin named like its marketplace is staged in the store, wherever TMPDIR is", async () => {
  const { host } = await installing({ acme: { "commands/go.md": "Go" } });
  vi.stubEnv("TMPDIR", "/nonexistent");
  const [{ path }] = await host.install(["acme/acme"]);
  expect(readFileSync(join(path, "commands/go.md"), "utf8")).toBe("Go");
  expect(readdirSync(join(host.home, "store/.leases"))).toEqual([]);
});

test("opening and listing write nothing", async () => {
  const home = scratch();
  rmSync(home, { recursive: true });
  const host = await createHost({ project: scratch(), home });
  expect([await host.list(), await host.isTrusted(), existsSync(home)]).toEqual([[], false, false]);
});

test("install says when a pin holds a plugin back, and when it stops the user's own copy", async () => {
  const onWarning = vi.fn();
  const { host, release } = await installing({ p: {} }, { onWarning });
  await host.install(["p"], { enable: true, scope: "user" });
  await host.install(["p@1.0.0"]);
  await release("p", "2.0.0");
  await host.install(["p"]);
  expect(onWarning.mock.calls.map(([{ code }]) => code)).toEqual(["overridden", "held-back"]);
});
