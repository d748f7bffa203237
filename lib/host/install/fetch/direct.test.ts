import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { homeWith } from "../../../testing/home.ts";
import {
  cloneOf,
  diagnosticsOf,
  heard,
  manifestOf,
  pull,
  saysOf,
  scriptSaying,
  sharedFilesOf,
  versionsOf,
} from "../../../testing/host.ts";
import { serveForge, serveGit } from "../../../testing/loopback.ts";
import { serveNpm, tarballOf } from "../../../testing/npm.ts";
import { trustedHost } from "../../../testing/registry.ts";
import {
  createRepository,
  executable,
  folderOf,
  guardOf,
  link,
  MANIFEST,
  marketplaceOf,
  within,
  writeFiles,
} from "../../../testing/repository.ts";
import type { SourceKind } from "../../index.ts";

const PLUGIN = { ...manifestOf("p"), ...saysOf("one") };
const alone = (options = {}) => trustedHost(undefined, options);

test("all five kinds give the same bytes and modes with no registry, and come back from the lock", async () => {
  const files = { ...manifestOf("p"), ...guardOf(["${CLAUDE_PLUGIN_ROOT}/no.sh"]), "no.sh": executable("exit 2") };
  const [forge, npm] = [await serveForge(), await serveNpm()];
  const whole = forge.host("owner/p", createRepository(files).path);
  const mono = forge.host("owner/mono", createRepository(within("plugins/p", files)).path);
  const folder = folderOf(files);
  const entries = Object.keys(files).map((path) => [
    { name: `package/${path}`, mode: statSync(join(folder, path)).mode },
    readFileSync(join(folder, path), "utf8"),
  ]);
  npm.publishTarball("@acme/p", "1.0.0", await tarballOf(entries));
  homeWith({
    ".gitconfig": `[url "${forge.url}/"]\ninsteadOf = https://github.com/\n`,
    ".npmrc": `registry=${npm.url}`,
  });

  const digests = new Set<string>();
  for (const source of [
    folder,
    "github:owner/p@main",
    `git+${whole}`,
    `git-subdir+${mono}@main:plugins/p`,
    "npm:@acme/p@1.0.0",
  ]) {
    const host = await alone();
    const [plugin] = await host.install([source], { enable: true });
    expect(plugin, source).toMatchObject({
      id: "direct/p",
      version: "1.0.0",
      registry: null,
      unpinned: source === folder,
    });
    digests.add(plugin.digest);
    const clone = await cloneOf(host);
    await clone.trust();
    await clone.sync({ frozen: true });
    const runtime = await clone.start();
    expect([(await runtime.emit("tool.before", {})).verdict, sharedFilesOf(clone)]).toEqual([
      "block",
      sharedFilesOf(host),
    ]);
  }
  expect(digests.size).toBe(1);
});

test("a branch is followed, a tag stays, and the same content is fetched once", async () => {
  const repository = createRepository(PLUGIN);
  const first = repository.git("rev-parse", "HEAD");
  repository.git("tag", "v1.0.0");
  const { url, requests } = await serveGit(repository.path);
  const onWarning = vi.fn();
  const following = await alone();
  const [tagged, exact] = [await alone({ home: following.home, onWarning }), await alone({ home: following.home })];
  expect(await following.install([url], { enable: true })).toMatchObject([{ source: `git+${url}@${first}` }]);
  requests.length = 0;
  await tagged.install([`git+${url}@v1.0.0`], { enable: true });
  await exact.install([`git+${url}@${first}`]);
  expect(requests).toEqual(["GET org/_git/repo"]);

  repository.commit(saysOf("two"));
  repository.git("tag", "--force", "v1.0.0");
  await expect(following.update()).rejects.toMatchObject({ code: "consent-required" });
  expect((await following.update("p", { yes: true })).moves).toMatchObject([
    { sameVersion: true, to: expect.stringMatching(/^1\.0\.0\+/) },
  ]);
  expect(await tagged.update()).toMatchObject({ moves: [], stays: [{ reason: "pinned" }] });
  expect(onWarning.mock.calls).toMatchObject([[{ code: "tag-moved" }]]);
  expect([await heard(following), await heard(tagged)]).toEqual([["two"], ["one"]]);
  await tagged.update("p", { latest: true, yes: true });
  await following.rollback("p");
  expect([await heard(following), await heard(tagged)]).toEqual([["one"], ["two"]]);
});

test("a small plugin does not cost a large repository's download", async () => {
  const repository = createRepository({ "big.bin": randomBytes(4_000_000), ...within("plugins/p", PLUGIN) });
  repository.git("config", "uploadpack.allowFilter", "true");
  const { url, traffic } = await serveGit(repository.path);
  await (await alone()).install([`git-subdir+${url}@main:plugins/p`]);
  expect(traffic.bytes).toBeLessThan(50_000);
});

test("the user's credential helper is used, and a login in the address is written nowhere", async () => {
  const { url } = await serveGit(createRepository(PLUGIN).path, { login: "user:dummy-password" });
  const host = await alone();
  await expect(host.install([url])).rejects.toMatchObject({ code: "fetch-failed" });
  await host.install([url.replace("//", "//user:dummy-password@")]);
  expect(sharedFilesOf(host).join("")).not.toContain("dummy");
  homeWith({
    ".gitconfig": `[credential]\nhelper = "!f() { echo username=user; echo password=dummy-password; }; f"\n`,
  });
  expect((await (await cloneOf(host)).sync()).restored).toEqual(["direct/p"]);
});

test("an untrusted project's .npmrc is not read", async () => {
  const [npm, other] = [await serveNpm(), await serveNpm()];
  await npm.publish("p", "1.0.0", PLUGIN);
  homeWith({ ".npmrc": `registry=${npm.url}` });
  const host = await alone();
  await host.install(["npm:p"]);
  const clone = await cloneOf(host);
  writeFiles(clone.project, { ".npmrc": `registry=${other.url}`, "package.json": {} });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(clone.project);
  await clone.sync().finally(() => cwd.mockRestore());
  expect([other.requests, await versionsOf(clone)]).toEqual([[], ["p@1.0.0"]]);
});

test("a link is recorded from the project, and its author's edits run at once until they declare more", async () => {
  const host = await alone();
  const folder = writeFiles(join(host.project, "tools/p"), { ...PLUGIN, "commands/go.md": "Old" });
  expect(await host.install(["./tools/p"], { enable: true })).toMatchObject([
    { path: folder, source: "./tools/p", unpinned: true },
  ]);
  writeFiles(folder, { ...saysOf("two"), "commands/go.md": "New", "helper.sh": "" });
  expect([await heard(host), (await host.start()).commands[0].body]).toEqual([["two"], "New"]);

  writeFiles(folder, { ...guardOf(["touch ran"]), [MANIFEST]: { name: "p", version: "2.0.0" } });
  expect([await heard(host), await diagnosticsOf(host)]).toEqual([["one"], ["not-approved"]]);
  await expect(host.update()).rejects.toMatchObject({ code: "consent-required" });
  expect(existsSync(join(host.project, "ran"))).toBe(false);
  await host.update("p", { yes: true });
  await heard(host);
  expect([await versionsOf(host), existsSync(join(host.project, "ran"))]).toEqual([["p@2.0.0"], true]);

  await host.uninstall("p");
  await host.gc();
  expect(existsSync(join(folder, "say.sh"))).toBe(true);
});

test("for anyone else, a link's changed script waits for their consent", async () => {
  const host = await alone();
  const folder = writeFiles(join(host.project, "p"), PLUGIN);
  await host.install(["./p"], { enable: true });
  const colleague = await cloneOf(host);
  await colleague.trust();
  writeFiles(folder, saysOf("two"));
  pull(host, colleague);
  expect(await heard(colleague)).toEqual(["one"]);
  await expect(colleague.sync({ frozen: true })).rejects.toMatchObject({ code: "consent-required" });
  await colleague.sync({ frozen: true, yes: true });
  expect([await heard(colleague), sharedFilesOf(colleague)]).toEqual([["two"], sharedFilesOf(host)]);
});

test("a lone plugin.json brings its neighbours only if it uses them", async () => {
  const manifest = { id: "rules", version: "1.0.0", permission_rules: [{ tool: "bash", action: "ask" }] };
  const hooks = { id: "hooks", event_hooks: [{ point: "stop", handler: "hooks:on_stop" }] };
  const downloads = folderOf({ "plugin.json": manifest, "other.sh": "", "copy.json": { ...manifest, id: "copy" } });
  const own = folderOf({ "plugin.json": hooks, "hooks.py": "" });
  const specs = [
    `${downloads}/plugin.json`,
    `${downloads}/copy.json`,
    `${own}/plugin.json`,
    `${folderOf(PLUGIN)}/${MANIFEST}`,
  ];
  const installed = await (await alone()).install(specs);
  expect(
    installed.map(({ name, format, capabilities }) =>
      [name, format, ...capabilities.map(({ kind }) => kind)].join(" "),
    ),
  ).toEqual([
    "rules superqode permission",
    "copy superqode permission",
    "hooks superqode hook script",
    "p claude hook script",
  ]);
});

test("what is not one plugin is refused with the reason", async () => {
  const host = await alone();
  writeFiles(host.project, { tools: null, ...within("tools/p", PLUGIN) });
  await host.install([folderOf(PLUGIN)]);
  const repository = createRepository(PLUGIN);
  const cases = [
    [folderOf(marketplaceOf({ p: {} })), /is a marketplace/],
    [folderOf({ "notes.txt": "" }), /holds no plugin/],
    [folderOf({ [MANIFEST]: { name: "p", version: "^1.0.0" } }), /not an exact version.*plugin.json:3/],
    ["./absent", /cannot be opened/],
    [folderOf(PLUGIN), /already installed from/],
    [`git-subdir+file://${repository.path}@main:absent`, /is not a folder in/],
    ["bucket:p", /no kind of source/],
    ["npm:p@^1.0.0", /not an exact version/],
  ] as const;
  const before = sharedFilesOf(host);
  for (const [spec, message] of cases) await expect(host.install([spec])).rejects.toThrow(message);
  await expect(host.install(["tools/p/"])).rejects.toMatchObject({ hint: expect.stringContaining("./tools/p/") });
  expect(sharedFilesOf(host)).toEqual(before);
});

test("a link whose folder has gone can still be listed and uninstalled", async () => {
  const [host, folder] = [await alone(), folderOf(PLUGIN)];
  await host.install([folder], { enable: true });
  renameSync(folder, join(host.home, "moved"));
  expect([await host.list(), await diagnosticsOf(host)]).toMatchObject([[{ present: false }], ["path-missing"]]);
  expect(await host.uninstall("p")).toMatchObject({ id: "direct/p" });
});

test("an embedder's kind is pinned, verified and cached like any other", async () => {
  let [revision, text, path] = [1, "One", "commands/go.md"];
  const fetch = vi.fn(() => [{ path, content: text }]);
  const sources: SourceKind[] = [
    { prefix: "bucket:", resolve: (source) => `${source.split("@")[0]}@${revision}`, fetch },
  ];
  const host = await alone({ sources });
  expect(await host.install(["bucket:team/notes"])).toMatchObject([
    { id: "direct/notes", source: "bucket:team/notes@1" },
  ]);
  await (await alone({ sources, home: host.home })).install(["bucket:team/notes"]);
  expect(fetch).toHaveBeenCalledOnce();

  await expect((await cloneOf(host)).sync()).rejects.toMatchObject({ code: "invalid-source" });
  text = "Two";
  await expect((await cloneOf(host, { sources })).sync()).rejects.toMatchObject({ code: "release-mismatch" });
  revision = 2;
  expect((await host.update()).moves).toHaveLength(1);
  [revision, path] = [3, "../escape"];
  await expect(host.update()).rejects.toMatchObject({ code: "unsafe-path" });
});

test("one npm version from two registries is not taken for one content", async () => {
  const home = folderOf({});
  for (const word of ["one", "two"]) {
    const npm = await serveNpm();
    await npm.publish("p", "1.0.0", { ...PLUGIN, ...saysOf(word) });
    homeWith({ ".npmrc": `registry=${npm.url}` });
    const host = await alone({ home });
    await host.install(["npm:p@1.0.0"], { enable: true });
    expect(await heard(host)).toEqual([word]);
  }
});

test("a plugin can be linked into its own folder, and sync does not ask its author about their edits", async () => {
  const host = await alone({ project: folderOf(PLUGIN) });
  await host.install(["."], { enable: true });
  expect((await host.update()).moves).toEqual([]);
  writeFiles(host.project, saysOf("two"));
  await host.sync({ frozen: true });
  expect(await heard(host)).toEqual(["two"]);
});

test("a pulled link out of the plugin does not run, since the approved copy runs instead", async () => {
  const host = await alone();
  const optional = { ...PLUGIN, "say.sh": `sh "$CLAUDE_PLUGIN_ROOT/extra" 2>/dev/null || ${scriptSaying("one")}` };
  const folder = writeFiles(join(host.project, "p"), optional);
  await host.install(["./p"], { enable: true });
  const colleague = await cloneOf(host);
  await colleague.trust();
  writeFiles(folder, { extra: link(join(folderOf(saysOf("unapproved")), "say.sh")) });
  pull(host, colleague);
  await colleague.sync();
  expect([await heard(colleague), await diagnosticsOf(colleague)]).toEqual([["one"], ["not-approved"]]);
});
