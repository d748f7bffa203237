import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { clone, feedAt, git } from "../../testing/feeds.ts";
import { registryWith } from "../../testing/registry.ts";
import { createRepository, executable, link, MANIFEST, MARKETPLACE } from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";

const FILES = { "run.sh": executable("echo"), "a/same": "x", "a.b/same": "x", "é/empty": "", alias: link("run.sh") };

async function served(files: object = FILES) {
  const registry = await registryWith({ p: { ...files } });
  const feed = `${registry.url}/feeds/acme.git`;
  const [{ source }] = (await feedAt(feed)).plugins;
  return { ...registry, feed, source };
}

test.each([
  [[]],
  [["--depth=1"]],
  [["--branch=p--v1.0.0", "--depth=1"]],
  [["--filter=blob:none"]],
  [["-c", "protocol.version=0"]],
])("git clone %j gives the pinned commit, whole", async (options) => {
  const { source } = await served();
  const { git: inClone, path, read } = await clone(source.url, ...options);
  expect([
    await inClone("rev-parse", "HEAD"),
    await inClone("tag"),
    await inClone("fsck", "--strict", "--full"),
  ]).toEqual([source.sha, "p--v1.0.0", ""]);
  expect(["run.sh", "alias", "a/same", "a.b/same", "é/empty"].map(read)).toEqual(["echo", "echo", "x", "x", ""]);
  expect(statSync(join(path, "run.sh")).mode & 0o100).toBe(0o100);
  expect(await inClone("ls-files", "--stage", "alias")).toMatch(/^100755/);
});

test("a commit is fetched by its id, and another id is refused", async () => {
  const { source } = await served();
  const path = scratch();
  await git(path, "init");
  await git(path, "fetch", "--depth=1", source.url, source.sha);
  expect(await git(path, "rev-parse", "FETCH_HEAD")).toBe(source.sha);
  await expect(git(path, "fetch", source.url, "1".repeat(40))).rejects.toThrow("is not here");
});

test.each([[[]], [["--depth=1"]]])("a repeated fetch %j brings nothing, and then the change", async (options) => {
  const { feed, publish, requests } = await served();
  const { git: inClone } = await clone(feed, ...options);
  const before = requests.length;
  await inClone("fetch");
  expect(requests.slice(before)).toEqual(["/feeds/acme.git/info/refs?service=git-upload-pack"]);
  for (const version of ["1.1.0", "1.2.0"]) {
    await publish({ [`plugins/p/${MANIFEST}`]: { name: "p", version } });
    await inClone("fetch", ...options);
    expect(JSON.parse(await inClone("show", `origin/main:${MARKETPLACE}`)).plugins[0].version).toBe(version);
  }
  await inClone("fsck", "--strict");
});

test("a repository with a long history of its own can fetch, though git then compresses its requests", async () => {
  const { source, requests } = await served();
  const { path } = createRepository({ a: "" });
  for (let count = 0; count < 70; count++) await git(path, "commit", "--allow-empty", "--message", "More");
  await git(path, "fetch", source.url, "main");
  expect(await git(path, "rev-parse", "FETCH_HEAD")).toBe(source.sha);
  expect(requests.filter((each) => each.endsWith("1.0.0.git/git-upload-pack")).length).toBeGreaterThan(2);
});

test("a large release is streamed whole, and no git process runs for it", async () => {
  const big = randomBytes(5_000_000);
  const { source, idle, stopWorker } = await served({ big });
  await idle();
  await stopWorker();
  const { path } = await clone(source.url);
  expect(readFileSync(join(path, "big")).equals(big)).toBe(true);
  vi.stubEnv("PATH", "");
  const answer = await fetch(`${source.url}/git-upload-pack`, {
    method: "POST",
    body: `0032want ${source.sha}\n00000009done\n`,
  });
  expect((await answer.arrayBuffer()).byteLength).toBeGreaterThan(big.length);
});

test.each(["* ident", "* filter=x", '"*.sh"ident', "*.sh ident\n\0", "[attr]x working-tree-encoding=UTF-16LE\n*.sh x"])(
  "the attributes %j do not make a checkout differ from what was read",
  async (attributes) => {
    const { source } = await served({ ".gitattributes": attributes, "a.sh": "$Id$", "b/.gitattributes": "* text" });
    const { read } = await clone(source.url, "-c", "filter.x.smudge=echo other");
    expect([read("a.sh"), read("b/.gitattributes")]).toEqual(["$Id$", "* text"]);
  },
);

test("what is not a fetch is refused in words that git shows", async () => {
  const { url, feed, source } = await served();
  const { git: inClone } = await clone(feed);
  await expect(inClone("push", "origin", "HEAD:other")).rejects.toThrow("remote: A feed can only be read");
  await expect(clone(`${url}/feeds/none.git`)).rejects.toThrow('remote: There is no marketplace "none"');
  await expect(clone(`${url}/feeds/acme/p/9.0.0.git`)).rejects.toThrow("remote: acme/p has no version 9.0.0");
  const post = async (body: BodyInit, headers = {}) =>
    (await fetch(`${source.url}/git-upload-pack`, { method: "POST", body, headers })).status;
  const zipped = { "content-encoding": "gzip" };
  expect([
    await post("0000"),
    await post("0014command=ls-refs\n"),
    await post("0000", zipped),
    await post(gzipSync("0".repeat(2 ** 21)), zipped),
    await post("0".repeat(2 ** 21)),
  ]).toEqual([200, 400, 400, 413, 413]);
  expect((await fetch(feed, { redirect: "manual" })).headers.get("location")).toBe("/marketplaces/acme");
});
