import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { jobs } from "../../db/job-schema.ts";
import { marketplaces, releases } from "../../db/schema.ts";
import { serveGit } from "../testing/loopback.ts";
import { registryWith, startRegistry } from "../testing/registry.ts";
import { createRepository, MANIFEST, marketplaceOf } from "../testing/repository.ts";
import { scratch } from "../testing/scratch.ts";

const LOGIN = "ci:s3cret";

test.each(["in the URL", "from a credential helper", "in a header", "from .netrc"])(
  "what a login %s fetched is absent for anonymous visitors",
  async (way) => {
    const { add, anonymous, operator, get, registry, idle } = await startRegistry();
    const { url } = await serveGit(createRepository(marketplaceOf({ p: {} })).path, { login: LOGIN });
    const home = scratch();
    vi.stubEnv("HOME", home);
    if (way.includes("helper"))
      writeFileSync(
        join(home, ".gitconfig"),
        "[credential]\nhelper = \"!printf 'username=ci\\\\npassword=s3cret\\\\n' #\"\n",
      );
    if (way.includes("header"))
      writeFileSync(join(home, ".gitconfig"), `[http "${url}"]\nextraHeader = Authorization: Basic ${btoa(LOGIN)}\n`);
    if (way.includes("netrc")) writeFileSync(join(home, ".netrc"), "machine 127.0.0.1 login ci password s3cret\n");
    const job = await add(way.includes("URL") ? url.replace("//", `//${LOGIN}@`) : url);
    expect(job).toMatchObject({ error: null, report: { private: true } });

    const spec = (await operator("GET", "/plugins/acme/p/spec")).body;
    for (const path of [
      "/plugins/acme/p",
      "/plugins/acme/p/spec",
      "/plugins/acme/p/spec?version=1.0.0",
      spec.archive,
      "/marketplaces/acme",
    ]) {
      const seen = await operator("GET", path);
      expect([seen.status, seen.headers.get("cache-control")]).toEqual([200, "private, no-cache"]);
      expect(JSON.stringify([seen.body, job])).not.toContain("s3cret");
      expect(
        (await anonymous("GET", path, undefined, { "if-none-match": seen.headers.get("etag") ?? "" })).status,
        path,
      ).toBe(404);
    }
    expect((await anonymous("POST", "/resolve", { plugins: ["p"] })).status).toBe(404);
    expect(await get("/plugins?q=p")).toEqual({
      plugins: [],
      total: 0,
      facets: { trust: [], marketplace: [], category: [] },
      next: null,
    });
    expect(await get("/marketplaces")).toEqual({ marketplaces: [] });
    await idle();
    // The commit and its history, both fetched with the login.
    expect(readdirSync(registry.cacheFolder)).toHaveLength(2);
  },
);

test("a repository that turns public shows only what it then lists", async () => {
  const { add, sync, get, idle, registry } = await startRegistry();
  const repository = createRepository(marketplaceOf({ p: { "key.txt": "secret" }, q: {} }));
  const server = await serveGit(repository.path, { login: LOGIN });
  await add(server.url.replace("//", `//${LOGIN}@`));
  await idle();
  const fetchedWithLogin = readdirSync(registry.cacheFolder);
  repository.commit({ "plugins/p/key.txt": null });
  server.access.login = undefined;
  await sync();
  await idle();
  expect((await get("/plugins")).total).toBe(2);
  expect((await get("/plugins/acme/p")).releases).toHaveLength(1);
  expect((await get("/plugins/acme/p/spec?version=1.0.0")).status).toBe(404);
  expect([fetchedWithLogin.length, readdirSync(registry.cacheFolder).length]).toEqual([2, 4]);
});

test("a wrong login fails without being repeated", async () => {
  const { url } = await serveGit(createRepository(marketplaceOf({ p: {} })).path, { login: LOGIN });
  const job = await (await startRegistry()).add(url.replace("//", "//ci:wr0ng@"));
  expect(job.error.code).toBe("fetch-failed");
  expect(JSON.stringify(job)).not.toContain("wr0ng");
});

test("paths on the server are shown to the operator alone", async () => {
  const { repository, operator, get, sync } = await registryWith({ p: {} });
  repository.git("checkout", "--quiet", "--orphan", "unborn");
  await sync();
  expect((await operator("GET", "/marketplaces/acme")).body).toMatchObject({
    source: repository.path,
    error: expect.stringContaining(repository.path),
  });
  const seen = await Promise.all(["/marketplaces", "/marketplaces/acme", "/plugins/acme/p"].map(get));
  expect(JSON.stringify(seen)).not.toContain(repository.path);
});

test("a revoked release's files are gone, even once they have been served", async () => {
  const { get, anonymous, registry } = await registryWith({ p: {} });
  const { archive } = await get("/plugins/acme/p/spec");
  expect((await anonymous("GET", archive)).status).toBe(200);
  await registry.db.write(async (transaction) => await transaction.update(releases).set({ status: "revoked" }));
  expect((await anonymous("GET", archive)).status).toBe(410);
});

test("only the server's user can read the token and the database", async () => {
  const { data } = await registryWith({ p: {} });
  for (const name of readdirSync(data)) expect(statSync(join(data, name)).mode & 0o077, name).toBe(0);
});

test("a git server's passing failure does not make a public marketplace private", async () => {
  const { add, sync, get } = await startRegistry();
  const { url, access } = await serveGit(createRepository(marketplaceOf({ p: {} })).path);
  await add(url);
  access.failures = 1;
  expect(await sync()).toMatchObject({ report: { private: false } });
  expect(await get("/plugins/acme/p/spec")).toMatchObject({ version: "1.0.0" });
});

test("what was written while a marketplace was private stays hidden once it is public again", async () => {
  const { add, sync, get } = await startRegistry();
  const repository = createRepository(marketplaceOf({ p: {} }));
  const { url, access } = await serveGit(repository.path);
  const publish = (login: string | undefined, fields: object) => {
    access.login = login;
    repository.commit({ [`plugins/p/${MANIFEST}`]: { name: "p", ...fields } });
    return sync();
  };
  await add(url.replace("//", `//${LOGIN}@`));
  await publish(LOGIN, { version: "2.0.0-secret", description: "A secret" });
  await publish(undefined, { version: "broken" });
  const seen = [await get("/plugins/acme/p"), await get("/marketplaces/acme")];
  expect(seen).toMatchObject([{ version: "1.0.0" }, { name: "acme" }]);
  expect(JSON.stringify(seen)).not.toContain("secret");
});

test("removing a marketplace forgets its login", async () => {
  const { add, operator, registry } = await startRegistry();
  const { url } = await serveGit(createRepository(marketplaceOf({ p: {} })).path, { login: LOGIN });
  await add(url.replace("//", `//${LOGIN}@`));
  await operator("DELETE", "/marketplaces/acme");
  const rows = [await registry.db.read.select().from(jobs), await registry.db.read.select().from(marketplaces)];
  expect(JSON.stringify(rows)).not.toContain("s3cret");
});
