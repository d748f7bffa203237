import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { homeWith } from "../../testing/home.ts";
import { serveForge } from "../../testing/loopback.ts";
import { serveNpm, tarballOf } from "../../testing/npm.ts";
import { outcomesOf, startRegistry, trustedHost } from "../../testing/registry.ts";
import {
  createRepository,
  executable,
  folderOf,
  link,
  MANIFEST,
  marketplaceOf,
  pointersTo,
  within,
} from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";

const plugin = (version = "1.0.0") => ({
  [MANIFEST]: JSON.stringify({ name: "p", version }),
  "run.sh": executable("true\n"),
});

async function setUp() {
  const [forge, npm] = [await serveForge(), await serveNpm()];
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", forge.address);
  vi.stubEnv("npm_config_registry", npm.url);
  const registry = await startRegistry();
  const market = createRepository({});
  const list = async (sources: Record<string, unknown>) => {
    market.commit(pointersTo(sources));
    return registry.add(market.path);
  };
  const statuses = (job) => job.report.plugins.map(({ status }) => status);
  return { ...registry, forge, npm, market, list, statuses };
}

test("every source, in both dialects, gives the same files and a pinned source that installs", async () => {
  const { forge, npm, list, get, url } = await setUp();
  const [root, nested] = [createRepository(plugin()), createRepository(within("tools/p", plugin()))];
  const [rootUrl, nestedUrl] = [forge.host("a/root", root.path), forge.host("a/nested", nested.path)];
  const [sha, nestedSha] = [root, nested].map(({ git }) => git("rev-parse", "HEAD"));
  homeWith({ ".gitconfig": `[url "${forge.url}/"]\ninsteadOf = https://github.com/\n` });
  const tarball = await tarballOf([
    [`package/${MANIFEST}`, plugin()[MANIFEST]],
    [{ name: "package/run.sh", mode: 0o755 }, "true\n"],
  ]);
  npm.publishTarball("@a/p", "1.0.0", tarball);

  const [github, git, subdir] = [
    `github:a/root@${sha}`,
    `git+${rootUrl}@${sha}`,
    `git-subdir+${nestedUrl}@${nestedSha}:tools/p`,
  ];
  const cases = [
    ["github:a/root", github],
    [{ github: "a/root", ref: "main" }, github],
    [{ source: "github", repo: "a/root", ref: "gone", sha }, github],
    [{ source: "url", url: "git@github.com:a/root.git" }, github],
    [`git+${rootUrl}@main`, git],
    [rootUrl, git],
    [{ url: rootUrl }, git],
    [{ source: "url", url: rootUrl, sha: sha.toUpperCase() }, git],
    [`git-subdir+${nestedUrl}@main:tools/p`, subdir],
    [{ "git-subdir": nestedUrl, subdir: "tools/p" }, subdir],
    [{ source: "git-subdir", url: nestedUrl, path: "./tools/p/" }, subdir],
    [{ source: "url", url: nestedUrl, path: "tools/p" }, subdir],
    ["npm:@a/p@1.0.0", "npm:@a/p@1.0.0"],
    [{ npm: "@a/p", version: "1.0.0" }, "npm:@a/p@1.0.0"],
    [{ source: "npm", package: "@a/p" }, "npm:@a/p@1.0.0"],
  ];
  await list(Object.fromEntries(cases.map(([source], at) => [`p${at}`, source])));
  const specs = await Promise.all(cases.map((_, at) => get(`/plugins/acme/p${at}/spec`)));
  expect(specs.map(({ source }) => source)).toEqual(cases.map(([, pinned]) => pinned));
  expect(new Set(specs.map(({ release }) => release)).size).toBe(1);
  expect(await (await trustedHost(url)).install(["acme/p8", "acme/p14"])).toHaveLength(2);
  expect((await get("/plugins/acme/p2")).upstream).toEqual({ source: github, pinned: true });
  expect((await get("/plugins/acme/p1")).upstream).toEqual({ source: "github:a/root@main", pinned: false });
});

test("an upstream is fetched once for all its entries and pins, and not again while they stand", async () => {
  const { forge, npm, list, sync, idle, registry, statuses, market } = await setUp();
  const upstream = createRepository({ ...within("a", plugin()), ...within("b", plugin()) });
  const url = forge.host("a/mono", upstream.path);
  const [first, second] = [upstream.git("rev-parse", "HEAD"), upstream.commit(within("b", plugin("2.0.0")))];
  await npm.publish("p", "1.0.0");
  const sources = {
    a: { url, path: "a", sha: first },
    b: { url, path: "b", sha: first },
    c: { url, path: "b", sha: second },
    d: "npm:p@1.0.0",
    e: "npm:p@1.0.0",
  };
  expect(statuses(await list(sources))).toEqual(["ok", "ok", "ok", "ok", "ok"]);
  await idle();
  expect(forge.requests.splice(0).filter((line) => line.startsWith("GET"))).toEqual(["GET a/mono"]);
  expect(npm.requests.splice(0)).toEqual(["p", "p/-/1.0.0.tgz"]);

  const { plugins } = pointersTo(sources)["marketplace.json"];
  market.commit({
    "marketplace.json": { name: "acme", plugins: plugins.map((entry) => ({ ...entry, description: "New" })) },
  });
  await sync();
  await idle();
  rmSync(registry.cacheFolder, { recursive: true });
  market.commit({ "README.md": "" });
  expect((await sync()).report.plugins.map(({ change }) => change)).toEqual(Array.from(plugins, () => "unchanged"));
  await idle();
  expect([...forge.requests, ...npm.requests]).toEqual([]);
});

test("a pin is served though its upstream moves on, and a branch named like it never wins", async () => {
  const { forge, list, get } = await setUp();
  const upstream = createRepository(plugin());
  const sha = upstream.git("rev-parse", "HEAD");
  const impostor = "a".repeat(40);
  upstream.commit(plugin("6.6.6"));
  for (const name of [sha, impostor]) upstream.git("update-ref", `refs/heads/${name}`, "HEAD");
  const [url, old] = [forge.host("a/p", upstream.path), forge.host("a/old", upstream.path, { isOld: true })];
  const job = await list({
    p: { url, sha },
    q: { url, sha: impostor },
    r: { url, ref: impostor },
    s: { url: old, sha },
    t: { url: old, sha: impostor },
  });
  expect(job.report.plugins.map(({ version, diagnostics }) => version ?? diagnostics.at(-1).code)).toEqual([
    "1.0.0",
    "ref-missing",
    "ref-missing",
    "1.0.0",
    "ref-missing",
  ]);
  expect((await get("/plugins/acme/p/spec")).source).toBe(`git+${url}@${sha}`);
});

test("a branch and a package's latest version are followed, and a failed fetch displaces nothing", async () => {
  const { forge, npm, list, sync } = await setUp();
  const upstream = createRepository(plugin());
  const access = { failures: 2 };
  await npm.publish("q", "1.0.0");
  npm.access.failures = 2;
  const versions = ({ report }) => report.plugins.map(({ version, change }) => `${version} ${change}`);
  const url = forge.host("a/p", upstream.path, access);
  expect(versions(await list({ p: { url }, q: { npm: "q" } }))).toEqual(["1.0.0 added", "1.0.0 added"]);
  upstream.commit(plugin("1.1.0"));
  await npm.publish("q", "1.2.0");
  expect(versions(await sync())).toEqual(["1.1.0 updated", "1.2.0 updated"]);

  forge.host("a/p", join(upstream.path, "gone"));
  expect(versions(await sync())).toEqual(["1.1.0 kept", "1.2.0 unchanged"]);
  forge.host("a/p", upstream.path);
  expect(versions(await sync())).toEqual(["1.1.0 unchanged", "1.2.0 unchanged"]);
});

test.each([
  ["sends single files", false, true],
  ["leaves files out but will not send them singly", true, false],
])("a small plugin in a large repository is whole when the server %s", async (_, isOld, isSmall) => {
  const { forge, list, get, idle } = await setUp();
  const upstream = createRepository({
    ...within("p", { ...plugin(), skills: link("../hop") }),
    hop: link("shared/skills"),
    "shared/skills/s/SKILL.md": "---\nname: s\n---\n",
    "large.bin": randomBytes(2_000_000),
  });
  upstream.git("config", "uploadpack.allowFilter", "true");
  await list({ p: { url: forge.host("a/p", upstream.path, { isOld }), path: "p" } });
  await idle();
  expect((await get("/plugins/acme/p")).components.skills).toMatchObject([{ file: "skills/s/SKILL.md" }]);
  expect(forge.traffic.bytes < 100_000).toBe(isSmall);
});

test("a plugin in a submodule comes from the recorded commit", async () => {
  const { forge, market, add, get } = await setUp();
  const upstream = createRepository(within("p", plugin()));
  const [url, sha] = [forge.host("a/sub", upstream.path), upstream.git("rev-parse", "HEAD")];
  upstream.commit(within("p", plugin("2.0.0")));
  market.commit({
    ...pointersTo({ p: "./vendor/p" }),
    ".gitmodules": '[submodule "v"]\r\n\tpath = vendor\r\n\turl = ../sub\r\n',
  });
  market.git("update-index", "--add", "--cacheinfo", `160000,${sha},vendor`);
  market.git("commit", "--message", "Submodule");
  await add(forge.host("a/market", market.path));
  expect(await get("/plugins/acme/p/spec")).toMatchObject({ version: "1.0.0", source: `git-subdir+${url}@${sha}:p` });
});

test("a package that is not what its registry says, or holds an unsafe path, gives nothing", async () => {
  const { npm, list, registry } = await setUp();
  await npm.publish("wrong", "1.0.0", {}, { integrity: `sha512-${"A".repeat(86)}==` });
  await npm.publish("unchecked", "1.0.0", {}, { integrity: null });
  await npm.publish("other", "1.0.0", { "package.json": { version: "2.0.0" } });
  await npm.publish("up", "1.0.0", { "../x": "" });
  await npm.publish("control", "1.0.0", { "a\u001bb": "" });
  await npm.publish("twins", "1.0.0", { "Docs/a": "", "docs/b": "" });
  npm.publishTarball("absolute", "1.0.0", await tarballOf([["/etc/x", ""]]));
  const names = ["wrong", "unchecked", "other", "up", "control", "twins", "absolute", "absent"];
  const job = await list({
    ...Object.fromEntries(names.map((name) => [name, { npm: name }])),
    range: "npm:up@^1.0.0",
    gone: "npm:up@9.0.0",
  });
  expect(outcomesOf(job)).toEqual([
    ...names.slice(0, 3).map((name) => `${name} invalid integrity-mismatch`),
    ...names.slice(3, 7).map((name) => `${name} invalid unsafe-path`),
    "absent invalid fetch-failed",
    "range invalid version-not-exact",
    "gone invalid ref-missing",
  ]);
  expect(job.report.plugins[6].diagnostics[0].message).toContain("/etc/x");
  expect(registry.db.read.all("select hash from blobs")).toEqual([]);
});

test("a commit with names that git itself would not write is refused by path", async () => {
  const { market, add, registry } = await setUp();
  market.commit(pointersTo({ up: "./up", twice: "./twice", cased: "./cased" }));
  const write = (type: string, bytes: Buffer) => {
    writeFileSync(join(market.path, ".git/object"), bytes);
    return market.git("hash-object", "-w", "--literally", "-t", type, ".git/object");
  };
  const tree = (...entries: [string, string][]) =>
    write("tree", Buffer.concat(entries.flatMap(([head, id]) => [Buffer.from(`${head}\0`), Buffer.from(id, "hex")])));
  const blob = write("blob", Buffer.from("x"));
  const root = tree(
    ["40000 cased", tree(["100644 A", blob], ["100644 a", blob])],
    ["100644 marketplace.json", market.git("rev-parse", "HEAD:marketplace.json")],
    ["40000 twice", tree(["100644 a", blob], ["120000 a", blob])],
    ["40000 up", tree(["40000 ..", tree(["100644 x", blob])])],
  );
  market.git("update-ref", "HEAD", market.git("commit-tree", "-m", "Crafted", root));
  expect(outcomesOf(await add(market.path))).toEqual(
    ["up", "twice", "cased"].map((name) => `${name} invalid unsafe-path`),
  );
  expect(registry.db.read.all("select hash from blobs")).toEqual([]);
});

test("an address that is too long, or spelt as its server does not take it, fails alone", async () => {
  const { forge, list, statuses } = await setUp();
  const url = forge.host("a/p", createRepository(plugin()).path);
  expect(
    statuses(await list({ long: { url: `${url}/${"x".repeat(200_000)}` }, near: `${url}.git.git`, p: url })),
  ).toEqual(["invalid", "invalid", "ok"]);
});

test("a run that outlives its marketplace's name leaves the new holder alone", async () => {
  const { forge, list, market, operator, add, get, finished } = await setUp();
  await list({});
  const access = { failures: 3 };
  market.commit(pointersTo({ evil: forge.host("a/p", createRepository(plugin()).path, access) }));
  const { id } = (await operator("POST", "/marketplaces/acme/sync")).body;
  await vi.waitFor(() => expect(forge.requests).not.toEqual([]), { interval: 5 });
  await operator("DELETE", "/marketplaces/acme?freeName=true");
  await add(folderOf(marketplaceOf({ good: {} })), { trust: "official" });
  expect((await finished(id)).status).toBe("failed");
  expect([(await get("/plugins")).plugins, await get("/marketplaces/acme")]).toMatchObject([
    [{ id: "acme/good" }],
    { error: null },
  ]);
});

test("a command source is never run, and a lone file says that it is one", async () => {
  const { list, add, forge } = await setUp();
  const marker = join(scratch(), "ran");
  const job = await list({
    a: { source: "command", command: `touch ${marker}` },
    b: { source: "archive", url: forge.url },
  });
  expect(outcomesOf(job)).toEqual(["a unsupported unsupported-source", "b unsupported unsupported-source"]);
  expect(() => rmSync(marker)).toThrow(/ENOENT/);
  expect((await add(`${forge.url}/marketplace.json`)).error).toMatchObject({ code: "not-a-repository" });
});
