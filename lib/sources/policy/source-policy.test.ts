import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { homeWith } from "../../testing/home.ts";
import { serveForge, serveOnLoopback } from "../../testing/loopback.ts";
import { serveNpm } from "../../testing/npm.ts";
import { outcomesOf, startRegistry } from "../../testing/registry.ts";
import { createRepository, MANIFEST, pointersTo } from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";
import { allowedAddresses } from "./source-policy.ts";

const LOGIN = "ci:s3cret";
const HELPER = "[credential]\nhelper = \"!printf 'username=ci\\\\npassword=s3cret\\\\n' #\"\n";
const upstream = (name = "p", more = {}) => createRepository({ [MANIFEST]: { name, version: "1.0.0", ...more } });

// Only the decision is made here. Nothing is connected to.
const decide = (addresses: string[], hosts: string[] = [], protocol = "https:") =>
  allowedAddresses({ hosts, owners: [], lookup: async () => addresses }, { protocol, hostname: "a.b.test", port: 443 });

test.each(
  "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1::".split(
    " ",
  ),
)("a name that has the address %s among others is refused", async (address) => {
  await expect(decide(["1.2.3.4", address])).rejects.toMatchObject({ code: "source-forbidden" });
});

test("a public host is allowed over https alone, and a named one whatever it is", async () => {
  expect(await decide(["1.2.3.4", "2a00::1"])).toEqual(["1.2.3.4", "2a00::1"]);
  await expect(decide(["1.2.3.4"], [], "http:")).rejects.toThrow(/not reached over https/);
  for (const host of ["a.b.test", "a.b.test:443", "*.b.test"])
    expect(await decide(["10.0.0.1"], [host], "http:")).toHaveLength(1);
  for (const host of ["b.test", "a.b.test:444", "*.a.b.test"])
    await expect(decide(["10.0.0.1"], [host])).rejects.toThrow(/public/);
});

test("an entry reaches neither the disk nor a private address, however it is spelt", async () => {
  const [inner, secret] = [await serveForge(), upstream()];
  inner.host("a/p", secret.path);
  const { port } = new URL(inner.url);
  vi.stubEnv("no_proxy", "*");
  const { add } = await startRegistry({ names: { "inner.test": ["127.0.0.1"] } });
  const hosts = ["127.0.0.1", "inner.test", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"];
  const sources = [
    ...["http", "https"].flatMap((scheme) => hosts.map((host) => ({ url: `${scheme}://${host}:${port}/a/p` }))),
    ...["http", "https"].map((scheme) => ({ npm: "p", registry: `${scheme}://inner.test:${port}` })),
    { url: secret.path },
    `git+file://${secret.path}`,
    `file://${secret.path}`,
    "builtin:",
  ];
  const job = await add(
    createRepository(pointersTo(Object.fromEntries(sources.map((source, at) => [`p${at}`, source])))).path,
  );
  expect(outcomesOf(job)).toEqual(sources.map((_, at) => `p${at} invalid source-forbidden`));
  expect(inner.requests).toEqual([]);
});

test("ssh is not started for an entry, unless the operator named its owner", async () => {
  const log = join(scratch(), "ssh.log");
  vi.stubEnv("GIT_SSH_COMMAND", `sh -c 'echo "$@" >> ${log}' ssh`);
  vi.stubEnv("GIT_SSH_VARIANT", "ssh");
  vi.stubEnv("PLUGPORT_PRIVATE_OWNERS", "forge.test/named");
  const sources = {
    a: "git@forge.test:corp/a.git",
    b: "ssh://git@forge.test:2222/named/b",
    c: "git@forge.test:named/c.git",
  };
  await (await startRegistry()).add(createRepository(pointersTo(sources)).path);
  expect(readFileSync(log, "utf8").trim().split("\n")).toEqual([expect.stringContaining("named/c.git")]);
});

test("an entry reaches its marketplace's host, but no redirect or tarball address leads further", async () => {
  const [forge, inner, npm] = [await serveForge(), await serveForge(), await serveNpm()];
  const innerUrl = inner.host("a/p", upstream().path);
  const bouncer = await serveOnLoopback((_, response) => response.writeHead(302, { location: innerUrl }).end());
  await npm.publish("far", "1.0.0", {}, { tarball: innerUrl });
  await npm.publish("bounced", "1.0.0", {}, { tarball: bouncer.url });
  vi.stubEnv("npm_config_registry", npm.url);
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", ` other.test , ${bouncer.url}/`);
  const { add } = await startRegistry({ names: { "inner.test": ["127.0.0.1"] } });
  const own = forge.host("a/p", upstream("own").path);
  const market = createRepository(
    pointersTo({
      own,
      moved: forge.host("a/moved", "", { redirect: own }),
      out: forge.host("a/out", "", { redirect: innerUrl }),
      secure: forge.host("a/secure", "", { redirect: innerUrl.replace("http://127.0.0.1", "https://inner.test") }),
      far: "npm:far",
      bounced: "npm:bounced",
    }),
  );
  expect(outcomesOf(await add(forge.host("a/market", market.path)))).toEqual([
    "own ok",
    "moved ok name-mismatch",
    ...["out", "secure", "far", "bounced"].map((name) => `${name} invalid source-forbidden`),
  ]);
  expect(inner.requests).toEqual([]);
});

test("an entry that points back to its marketplace passes the gate too", async () => {
  const [forge, inner, secret] = [await serveForge(), await serveForge(), upstream()];
  const market = createRepository(
    pointersTo({ p: { url: `${forge.url}/a/market`, sha: secret.git("rev-parse", "HEAD") } }),
  );
  const redirect = inner.host("a/p", secret.path);
  // Each call to git begins with one GET, and the entry's is the third.
  const access = {
    get redirect() {
      return forge.requests.filter((line) => line.startsWith("GET")).length > 2 ? redirect : undefined;
    },
  };
  const { add, stopWorker } = await startRegistry();
  expect(outcomesOf(await add(forge.host("a/market", market.path, access)))).toEqual(["p invalid source-forbidden"]);
  await stopWorker();
});

test("git connects to the address that was checked, with no second look-up", async () => {
  const forge = await serveForge();
  const url = forge.host("a/p", upstream().path).replace("127.0.0.1", "only-here.test");
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", "ONLY-HERE.test");
  const { add } = await startRegistry({ names: { "only-here.test": ["127.0.0.1"] } });
  expect(outcomesOf(await add(createRepository(pointersTo({ p: url })).path))).toEqual(["p ok"]);
});

test("what one marketplace was allowed to fetch is not there for another to pin", async () => {
  const [forge, secret] = [await serveForge(), upstream()];
  const sources = { p: { url: forge.host("a/p", secret.path), sha: secret.git("rev-parse", "HEAD") } };
  const { add } = await startRegistry();
  expect(outcomesOf(await add(forge.host("a/market", createRepository(pointersTo(sources)).path)))).toEqual(["p ok"]);
  expect(outcomesOf(await add(createRepository(pointersTo(sources)).path, { name: "other" }))).toEqual([
    "p invalid source-forbidden",
  ]);
});

test("the operator's own rewriting is followed, and opens nothing else", async () => {
  const [inner, mirrored] = [await serveForge(), upstream()];
  const rules = `[url "${mirrored.path}"]\ninsteadOf = https://hub.test/a/p\n[url "http://"]\ninsteadOf = git://\n`;
  homeWith({ ".gitconfig": rules });
  const { add } = await startRegistry();
  const sources = {
    p: "https://hub.test/a/p",
    up: "https://hub.test/a/p%2f..%2fother",
    plain: inner.host("a/p", mirrored.path).replace("http:", "git:"),
    absent: "https://hub.test/a/p-absent",
  };
  const job = await add(createRepository(pointersTo(sources)).path);
  expect(outcomesOf(job)).toEqual([
    "p ok",
    "up invalid source-forbidden",
    "plain invalid source-forbidden",
    "absent invalid fetch-failed",
  ]);
  expect(JSON.stringify(job.report)).not.toContain(mirrored.path);
  expect(inner.requests).toEqual([]);
});

test("the server's git login goes only to owners that the operator named, and what it fetches stays private", async () => {
  const forge = await serveForge();
  homeWith({ ".gitconfig": HELPER });
  vi.stubEnv("PLUGPORT_PRIVATE_OWNERS", `${forge.address}/named`);
  const locked = (name: string) => forge.host(name, upstream("p", { version: "v7.7.7" }).path, { login: LOGIN });
  const sources = {
    p: locked("named/p"),
    sibling: locked("stranger/secret"),
    lookalike: locked("named-not/secret"),
    bounce: forge.host("named/bounce", "", { redirect: locked("corp/secret") }),
  };
  const { add, get, operator, idle } = await startRegistry();
  const job = await add(forge.host("stranger/market", createRepository(pointersTo(sources)).path));
  await idle();
  expect(job.report.plugins.map(({ version }) => version)).toEqual(["7.7.7", null, null, null]);
  expect(new Set(forge.requests.filter((line) => line.endsWith("login")))).toEqual(
    new Set(["GET named/p login", "POST named/p login"]),
  );

  const { archive } = (await operator("GET", "/plugins/acme/p/spec")).body;
  for (const path of ["/plugins/acme/p", archive]) expect(await get(path)).toMatchObject({ status: 404 });
  expect(JSON.stringify([await get("/marketplaces/acme"), await get("/plugins")])).not.toContain("7.7.7");
});

test("a private marketplace lends its login to its own owner alone", async () => {
  const forge = await serveForge();
  const locked = (name: string, path: string) => forge.host(name, path, { login: LOGIN });
  const market = createRepository(
    pointersTo({ p: locked("acme/p", upstream().path), q: locked("corp/q", upstream("q").path) }),
  );
  const job = await (await startRegistry()).add(locked("acme/market", market.path).replace("//", `//${LOGIN}@`));
  expect(outcomesOf(job)).toEqual(["p ok", "q invalid fetch-failed"]);
  expect(forge.requests.filter((line) => line.includes("corp"))).toEqual(["GET corp/q"]);
});

test("npm's token goes only with packages that the operator named, and only to its registry", async () => {
  const [npm, other, scoped] = [await serveNpm({ token: "t0ken" }), await serveNpm(), await serveNpm()];
  for (const name of ["@named/p", "@corp/q"]) await npm.publish(name, "1.0.0");
  await scoped.publish("@inner/s", "1.0.0");
  homeWith({ ".npmrc": `registry=${npm.url}\n//${npm.address}/:_authToken=t0ken\n@inner:registry=${scoped.url}\n` });
  vi.stubEnv("PLUGPORT_PRIVATE_OWNERS", "npm:@named");
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", other.address);
  const { add, get } = await startRegistry();
  const sources = {
    p: "npm:@named/p",
    q: "npm:@corp/q",
    r: { npm: "@named/p", registry: other.url },
    s: "npm:@inner/s",
  };
  const job = await add(createRepository(pointersTo(sources)).path);
  expect(outcomesOf(job)).toEqual([
    "p ok",
    "q invalid fetch-failed",
    "r invalid fetch-failed",
    "s invalid source-forbidden",
  ]);
  expect([...npm.requests, ...other.requests].filter((line) => line.endsWith("token"))).toEqual([
    "@named/p token",
    "@named/p/-/1.0.0.tgz token",
  ]);
  expect((await get("/plugins")).total).toBe(0);
  expect(JSON.stringify(await get("/marketplaces/acme"))).not.toContain(scoped.address);
});

test("a machine's own proxy carries what the policy allows, and nothing else", async () => {
  const seen: string[] = [];
  const proxy = await serveOnLoopback((request, response) => {
    seen.push(new URL(request.url ?? "").host);
    response.writeHead(404).end();
  });
  vi.stubEnv("http_proxy", proxy.url);
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", "named.test");
  const { add } = await startRegistry();
  const job = await add(createRepository(pointersTo({ p: "http://named.test/a/p", q: "http://other.test/a/p" })).path);
  expect(outcomesOf(job)).toEqual(["p invalid fetch-failed", "q invalid source-forbidden"]);
  expect(seen).toEqual(["named.test"]);
});
