import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import {
  diagnosticsOf,
  heard,
  installing,
  manifestOf,
  saysOf,
  sharedFilesOf,
  versionsOf,
} from "../../../testing/host.ts";
import { serveOnLoopback } from "../../../testing/loopback.ts";
import { registryWith, trustedHost } from "../../../testing/registry.ts";
import { folderOf, guardOf, writeFiles } from "../../../testing/repository.ts";

const needing = (name: string, ...dependencies: string[]) => manifestOf(name, { dependencies });
const APP = needing("app", "lib@^1.0.0");

test("install and update both keep within an installed plugin's range, and say so", async () => {
  const { host, release } = await installing({ app: APP, lib: {} });
  await host.install(["app"]);
  await release("lib", "1.5.0");
  await release("lib", "2.0.0");
  await expect(host.install(["lib@2.0.0"])).rejects.toMatchObject({
    code: "version-conflict",
    message: expect.stringContaining("acme/lib@2.0.0; acme/app → acme/lib@^1.0.0"),
  });
  expect(await host.update()).toMatchObject({
    moves: [{ id: "acme/lib", from: "1.0.0", to: "1.5.0" }],
    stays: [{ id: "acme/lib", reason: "range", current: "2.0.0", heldBy: ["acme/app"] }],
  });
  expect(await host.install(["lib"])).toMatchObject([{ version: "1.5.0", dependency: false }]);
});

test("a dependency moves only when a range makes it, and never off a pin", async () => {
  const { host, release } = await installing({ app: APP, lib: {}, tool: needing("tool", "lib@^1.5.0") });
  await host.install(["lib"]);
  await release("lib", "1.5.0");
  await host.install(["app", "lib@1.0.0"]);
  await expect(host.install(["tool"])).rejects.toThrow("acme/lib@1.0.0 (pinned); acme/tool → acme/lib@^1.5.0");
  expect(await versionsOf(host)).toEqual(["app@1.0.0", "lib@1.0.0"]);
  await host.uninstall("app");
  await host.uninstall("lib");
  await host.install(["app"]);
  await release("lib", "1.6.0");
  await host.install(["tool"]);
  expect(await versionsOf(host)).toEqual(["app@1.0.0", "lib@1.5.0", "tool@1.0.0"]);
  await release("tool", "2.0.0", {}, { dependencies: ["lib@^1.6.0"] });
  await host.update("tool");
  expect(await versionsOf(host)).toEqual(["app@1.0.0", "lib@1.6.0", "tool@2.0.0"]);
});

test("a missing plugin or a circle is explained by its chain, and nothing is installed", async () => {
  const { host } = await installing({
    fine: {},
    app: needing("app", "mid"),
    mid: needing("mid", "gone@^1.0.0"),
    a: needing("a", "b"),
    b: needing("b", "a"),
  });
  await expect(host.install(["fine", "app"])).rejects.toThrow("acme/app → acme/mid → acme/gone@^1.0.0");
  await expect(host.install(["fine", "a"])).rejects.toThrow("acme/a → acme/b → acme/a");
  expect(readdirSync(host.project)).toEqual([]);
});

test("dependencies are enabled and run first, and cannot be pulled from under a dependant", async () => {
  const { host } = await installing({ app: { ...APP, ...saysOf("app") }, lib: saysOf("lib") });
  await host.install(["app"]);
  expect(await host.enable("app")).toMatchObject({ dependencies: [{ id: "acme/lib", enabled: true, approved: true }] });
  expect(await heard(host)).toEqual(["lib", "app"]);
  const needed = { code: "still-needed", message: "acme/lib is needed by acme/app." };
  await expect(host.disable("lib")).rejects.toMatchObject(needed);
  await host.disable("app");
  await host.disable("lib");
  await expect(host.uninstall("lib")).rejects.toMatchObject(needed);
  expect(await host.uninstall("app")).toEqual({ id: "acme/app", dependencies: ["acme/lib"] });
});

test("a dependency that was also asked for stays when its dependant goes", async () => {
  const { host } = await installing({ app: APP, lib: {} });
  await host.install(["app", "lib"]);
  await host.uninstall("app");
  expect(await versionsOf(host)).toEqual(["lib@1.0.0"]);
});

test("a plugin does not run without its dependency", async () => {
  const { host } = await installing({ app: { ...APP, ...saysOf("app") }, lib: { "a.md": "" } });
  const [, lib] = await host.install(["app"], { enable: true });
  writeFiles(lib.path, { "a.md": "changed" });
  expect([await heard(host), await diagnosticsOf(host)]).toEqual([[], ["release-mismatch", "dependency-not-running"]]);
});

test("an update asks about a new dependency, drops an old one, and rolls back whole", async () => {
  const { host, release, stop } = await installing({
    app: needing("app", "old", "lib@^1.0.0"),
    old: { ...needing("old", "lib@^1.0.0"), ...saysOf("old") },
    lib: {},
    fresh: saysOf("fresh"),
  });
  await host.install(["app"], { enable: true });
  const before = sharedFilesOf(host);
  await release("lib", "2.0.0");
  await release("app", "2.0.0", {}, { dependencies: ["fresh", "lib@^2.0.0"] });
  await expect(host.update()).rejects.toMatchObject({ code: "consent-required", changes: [{ id: "acme/fresh" }] });
  expect(sharedFilesOf(host)).toEqual(before);

  await host.update(undefined, { yes: true });
  expect([await versionsOf(host), await heard(host)]).toEqual([["app@2.0.0", "fresh@1.0.0", "lib@2.0.0"], ["fresh"]]);
  stop();
  await host.gc();
  await expect(host.rollback("lib")).rejects.toThrow("acme/app → acme/lib@^2.0.0");
  await host.rollback("app");
  expect([sharedFilesOf(host), await heard(host)]).toEqual([before, ["old"]]);
});

test("a direct plugin needs another direct one, or names a marketplace", async () => {
  const { host } = await installing({ lib: {} });
  const [app, helper] = [folderOf(needing("app", "helper@^1.0.0", "lib@acme")), folderOf(manifestOf("helper"))];
  await expect(host.install([app])).rejects.toMatchObject({
    code: "dependency-missing",
    message: expect.stringContaining("direct/app → direct/helper@^1.0.0"),
  });
  expect((await host.install([app, helper])).map(({ id }) => id)).toEqual(["direct/app", "direct/helper", "acme/lib"]);
  writeFiles(helper, needing("helper", "app"));
  await expect(host.update("helper")).rejects.toThrow("direct/app → direct/helper → direct/app");
});

test("a plugin that nothing needs is not installed, whatever the registry says", async () => {
  const { get, anonymous } = await registryWith({ p: {}, extra: guardOf(["true"]) });
  const dependencies = [{ name: "extra", marketplace: null, range: null }];
  const specs = [await get("/plugins/acme/extra/spec"), { ...(await get("/plugins/acme/p/spec")), dependencies }];
  const { url } = await serveOnLoopback(({ method, url: path = "" }, response) => {
    if (method === "POST") response.setHeader("content-type", "application/json").end(JSON.stringify({ specs }));
    else void anonymous("GET", path).then(({ bytes }) => response.end(bytes));
  });
  const host = await trustedHost(url);
  await host.install(["p"], { enable: true });
  expect(await host.list()).toMatchObject([{ id: "acme/p" }]);
});
