import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { homeWith } from "../../testing/home.ts";
import { serveGit } from "../../testing/loopback.ts";
import { registryWith, startRegistry } from "../../testing/registry.ts";
import {
  createRepository,
  executable,
  folderOf,
  link,
  MARKETPLACE,
  marketplaceOf,
  within,
  writeFiles,
  type Files,
} from "../../testing/repository.ts";

const FILES = {
  ...marketplaceOf({ p: { "run.sh": executable("true\r\n"), "é 語.md": link("../../common.md") } }),
  "common.md": "Shared",
};

test("every kind of source gives the same release", async () => {
  const { add, get } = await startRegistry();
  const root = createRepository(FILES);
  root.commit({ ".gitattributes": "*.md export-ignore\n" });
  const nested = createRepository(within("team/market", FILES));
  const [rootServer, nestedServer] = [await serveGit(root.path), await serveGit(nested.path)];
  homeWith({ ".gitconfig": `[url "${rootServer.url}"]\n\tinsteadOf = https://github.com/acme/tools.git\n` });

  const sources = [
    folderOf(FILES),
    join(folderOf(FILES), MARKETPLACE),
    root.path,
    join(root.path, ".git"),
    join(nested.path, "team/market"),
    `git+file://${root.path}@main`,
    rootServer.url,
    `git-subdir+${nestedServer.url}@main:team/market`,
    "acme/tools",
  ];
  const specs = [];
  for (const [at, source] of sources.entries()) {
    expect(await add(source, { name: `m${at}` }), source).toMatchObject({ error: null, report: { private: false } });
    specs.push(await get(`/plugins/m${at}/p/spec`));
  }
  expect(new Set(specs.map(({ release }) => release)).size).toBe(1);
  expect(specs.map(({ source }) => source)).toEqual([
    ...Array.from({ length: 6 }, () => null),
    `git-subdir+${rootServer.url}@${root.git("rev-parse", "HEAD")}:plugins/p`,
    `git-subdir+${nestedServer.url}@${nested.git("rev-parse", "HEAD")}:team/market/plugins/p`,
    `git-subdir+https://github.com/acme/tools.git@${root.git("rev-parse", "HEAD")}:plugins/p`,
  ]);
});

test("what is not committed is never published", async () => {
  const { repository, get, add } = await registryWith({ p: {} });
  const before = await get("/plugins/acme/p/spec");
  writeFiles(repository.path, { "plugins/p/secret.txt": "key", ...within("draft", marketplaceOf({ q: {} })) });
  repository.git("add", "--all");
  await add(repository.path);
  expect(await get("/plugins/acme/p/spec")).toEqual(before);
  expect((await add(join(repository.path, "draft"))).error).toMatchObject({
    code: "marketplace-file-missing",
    hint: expect.stringContaining("commit"),
  });

  repository.git("checkout", "--quiet", "--orphan", "unborn");
  expect((await add(repository.path)).error.code).toBe("no-commit");
});

test("a tag and a commit are pins, and a branch named like the commit does not win", async () => {
  const { add } = await startRegistry();
  const repository = createRepository(FILES);
  const pinned = repository.git("rev-parse", "HEAD");
  repository.git("tag", "--annotate", "v1", "--message", "One");
  repository.commit({ "plugins/p/later": "" });
  repository.git("update-ref", `refs/heads/${pinned}`, "HEAD");
  repository.git("update-ref", "refs/pull/1/head", pinned);
  repository.git("update-ref", "refs/heads/stable", pinned);
  repository.git("branch", "stable\u2028x");
  const { url } = await serveGit(repository.path);
  for (const ref of ["v1", pinned, "refs/pull/1/head", "stable"])
    expect((await add(`git+${url}@${ref}`)).report.commit).toBe(pinned);
  expect((await add(`git+${url}@nope`)).error).toMatchObject({
    code: "ref-missing",
    hint: expect.stringContaining("branch"),
  });
});

test("a plugin in a submodule fails by name, and is never an empty success", async () => {
  const { repository, sync } = await registryWith({ p: {} });
  repository.git("rm", "-r", "--quiet", "plugins/p");
  repository.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},plugins/p`);
  repository.git("commit", "--message", "Submodule");
  expect((await sync()).report.plugins).toMatchObject([
    { status: "invalid", diagnostics: [{ code: "source-in-submodule" }] },
  ]);
});

test("a sync survives a forced push, a damaged cache and a deleted one, and a dead server displaces nothing", async () => {
  const { add, sync, get, registry, idle } = await startRegistry();
  const repository = createRepository(FILES);
  const server = await serveGit(repository.path);
  await add(server.url);
  const spoil = (files: Files) =>
    readdirSync(registry.cacheFolder).forEach((name) => writeFiles(join(registry.cacheFolder, name), files));
  const mishaps = [
    () => repository.git("checkout", "--quiet", "--orphan", "rewritten"),
    () => spoil({ "shallow.lock": "" }),
    () => spoil({ HEAD: null }),
    () => rmSync(registry.cacheFolder, { recursive: true }),
  ];
  for (const [at, mishap] of mishaps.entries()) {
    await idle();
    mishap();
    const commit = repository.commit({ "plugins/p/count": String(at) });
    expect(await sync()).toMatchObject({ error: null, report: { commit } });
  }
  const before = await get("/plugins/acme/p/spec");
  server.stop();
  expect((await sync()).error.code).toBe("fetch-failed");
  expect(await get("/plugins/acme/p/spec")).toEqual(before);
});

test("a server started from a git hook still reads the repository that it was given", async () => {
  const [wanted, other] = [createRepository(FILES), createRepository({ a: "" })];
  vi.stubEnv("GIT_DIR", join(other.path, ".git"));
  expect((await (await startRegistry()).add(wanted.path)).report.plugins).toMatchObject([{ name: "p" }]);
});
