import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clone, feedAt, git } from "../../../testing/feeds.ts";
import { cloneOf, installing, manifestOf, sharedFilesOf } from "../../../testing/host.ts";
import { downcityOf } from "../../../testing/plugins.ts";
import {
  createRepository,
  executable,
  folderOf,
  link,
  MANIFEST,
  MARKETPLACE,
  marketplaceOf,
  writeFiles,
} from "../../../testing/repository.ts";
import { scratch } from "../../../testing/scratch.ts";

const jsonIn = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

test("an export holds the locked releases exactly as the feed serves them, and needs no registry", async () => {
  const app = {
    ...manifestOf("app", { dependencies: [{ name: "lib", version: "^1" }] }),
    "run.sh": executable("echo"),
  };
  const { host, url, release, stop } = await installing({
    app,
    lib: { [MANIFEST]: { name: "lib", version: "1.0.0" } },
  });
  await host.install(["acme/app"]);
  const served = await clone((await feedAt(`${url}/feeds/acme.git`)).plugins[0].source.url);
  await release("app", "2.0.0");
  stop();
  const before = sharedFilesOf(host);
  const { path, name, plugins } = await host.export("vendor", { name: "agent-skills", offline: true });
  expect([path, name, plugins.length, sharedFilesOf(host)]).toEqual([
    join(host.project, "vendor"),
    "plugport-agent-skills",
    2,
    before,
  ]);
  expect(jsonIn(path, MARKETPLACE).plugins).toMatchObject([
    { name: "app", version: "1.0.0", source: "./plugins/app" },
    { name: "lib", source: "./plugins/lib" },
  ]);
  expect(await git(served.path, `--work-tree=${path}/plugins/app`, "status", "--porcelain")).toBe("");
  expect(statSync(join(path, "plugins/app/run.sh")).mode & 0o100).toBe(0o100);
});

test("a fresh checkout exports what it has yet to fetch, with dependencies from other marketplaces made local", async () => {
  const { host, add } = await installing({ app: manifestOf("app", { dependencies: ["far@other"] }) });
  await add(createRepository(marketplaceOf({ far: {} }, { name: "other" })).path);
  await host.install(["acme/app"]);
  const fresh = await cloneOf(host);
  await expect(fresh.export("out", { offline: true })).rejects.toMatchObject({ code: "not-in-store" });
  expect(existsSync(join(fresh.project, "out"))).toBe(false);
  const { path } = await fresh.export("out");
  expect(jsonIn(path, "plugins/app", MANIFEST).dependencies).toEqual([{ name: "far" }]);
});

test("a new export replaces only what the last one wrote, and keeps its name", async () => {
  const { host, operator } = await installing({
    p: {},
    q: {},
    needy: manifestOf("needy", { dependencies: ["q"] }),
    city: { [MANIFEST]: null, ...downcityOf("{}") },
  });
  await host.install(["p", "needy", "city"]);
  const { path } = await host.export(scratch(), { name: "ours" });
  writeFiles(path, {
    [MARKETPLACE]: `\ufeff${readFileSync(join(path, MARKETPLACE), "utf8").replaceAll("\n", "\r\n")}`,
    "README.md": "Mine",
    "plugins/mine/a": "",
  });
  await operator("POST", "/plugins/acme/q/revoke", { version: "1.0.0", reason: "Bad" });
  const again = await host.export(path);
  expect([again.name, again.leftOut.map(({ id, code }) => `${id} ${code}`)]).toEqual([
    "ours",
    ["acme/q release-revoked", "acme/city not-for-clients", "acme/needy not-for-clients"],
  ]);
  expect([readdirSync(path), readdirSync(join(path, "plugins"))]).toEqual([
    [".claude-plugin", "README.md", "plugins"],
    ["mine", "p"],
  ]);
});

test("a folder that holds anything else is left as it is", async () => {
  const { host } = await installing({ p: {}, mine: {} });
  await expect(host.export(scratch())).rejects.toMatchObject({ code: "nothing-to-export" });
  await host.install(["p"]);
  const [{ path }, linked, elsewhere] = [
    await host.export(scratch()),
    await host.export(scratch()),
    folderOf({ "p/a": "" }),
  ];
  writeFiles(path, { "plugins/mine/a": "" });
  writeFiles(linked.path, { plugins: link(elsewhere) });
  const edited = (await host.export(scratch())).path;
  writeFiles(edited, {
    [MARKETPLACE]: { ...jsonIn(edited, MARKETPLACE), plugins: [{ name: "own", source: "./own" }] },
  });
  await host.install(["mine"]);
  for (const folder of [edited, host.project, folderOf(marketplaceOf({ p: {} })), path, linked.path]) {
    const before = readdirSync(folder, { recursive: true });
    await expect(host.export(folder)).rejects.toMatchObject({ code: "export-in-the-way" });
    expect(readdirSync(folder, { recursive: true })).toEqual(before);
  }
  await expect(host.export("plugport.json")).rejects.toMatchObject({ code: "export-failed" });
});

test("a linked plugin gets a version that changes with its files, and two of one name are refused", async () => {
  const { host } = await installing({ p: {} });
  const source = folderOf(manifestOf("p"));
  await host.install([source]);
  const [first] = (await host.export("out")).plugins;
  writeFiles(source, { a: "" });
  const [second] = (await host.export("out")).plugins;
  expect([first?.version.split("+")[0], second?.version === first?.version]).toEqual(["1.0.0", false]);
  await expect((await cloneOf(host)).export("again")).rejects.toMatchObject({ code: "project-untrusted" });
  await host.export(join(source, "inside"));
  await expect(host.export(join(source, "inside"))).rejects.toThrow("is among the files of direct/p");
  await host.install(["acme/p"]);
  await expect(host.export("out")).rejects.toThrow('acme/p and direct/p would both go by "p"');
});
