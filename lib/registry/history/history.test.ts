import { expect, test, vi } from "vitest";
import { contents, marketplaces } from "../../../db/schema.ts";
import { serveForge } from "../../testing/loopback.ts";
import { serveNpm } from "../../testing/npm.ts";
import { registryWith, startRegistry, trustedHost } from "../../testing/registry.ts";
import {
  createRepository,
  guardOf,
  MANIFEST,
  MARKETPLACE,
  marketplaceOf,
  pointersTo,
  within,
} from "../../testing/repository.ts";
import { queuePolls } from "../jobs/queue-polls.ts";

const at = (version: string, name = "p") => ({ [MANIFEST]: { name, version } });
const releasesOf = async (get, name = "p") =>
  (await get(`/plugins/acme/${name}`)).releases.map(({ version, commit, current, historical }) => ({
    version,
    commit,
    current,
    historical,
  }));
const versionsOf = async (get, name = "p") => (await releasesOf(get, name)).map(({ version }) => version).toSorted();

test.each(["a folder", "a server", "a server that leaves files out"])(
  "earlier versions come from %s at their tag, else their last commit, and never become current",
  async (where) => {
    const repository = createRepository(marketplaceOf({ p: {}, q: {} }));
    const tagged = repository.commit({ "plugins/p/note": "tagged" });
    repository.git("tag", "--annotate", "p--v1.0.0", "--message", "One");
    repository.commit({ "plugins/p/note": "after the tag" });
    repository.git("tag", "v1.0.0");
    repository.commit(within("plugins/p", at("^1.0.0")));
    repository.commit(within("plugins/p", at("9.0.0")));
    const last = repository.commit({ "plugins/p/note": "last of 9.0.0" });
    const head = repository.commit(within("plugins/p", at("2.0.0")));
    repository.git("checkout", "--quiet", "-b", "unmerged");
    repository.commit(within("plugins/p", at("3.0.0")));
    repository.git("tag", "v3.0.0");
    repository.git("checkout", "--quiet", "main");
    repository.git("config", "uploadpack.allowFilter", String(where.includes("leaves")));

    const { add, get, idle, url } = await startRegistry();
    await add(where === "a folder" ? repository.path : (await serveForge()).host("a/m", repository.path));
    await idle();
    const [current, ...earlier] = await releasesOf(get);
    expect(current).toEqual({ version: "2.0.0", commit: head, current: true, historical: false });
    expect(earlier.toSorted((a, b) => a.version.localeCompare(b.version))).toEqual([
      { version: "1.0.0", commit: tagged, current: false, historical: true },
      { version: "9.0.0", commit: last, current: false, historical: true },
    ]);
    expect(await versionsOf(get, "q")).toEqual(["1.0.0"]);
    expect((await get("/plugins?sort=recent")).plugins.map(({ version }) => version)).toEqual(["2.0.0", "1.0.0"]);
    expect(await (await trustedHost(url)).install(["acme/p@1.0.0"])).toMatchObject([{ version: "1.0.0" }]);
  },
);

test("versions between two syncs are found, a known one keeps its content, and a revert makes one current", async () => {
  const { repository, publish, get, idle } = await registryWith({ p: {} });
  await idle();
  const first = await get("/plugins/acme/p/spec");
  repository.commit({ "plugins/p/later": "" });
  repository.commit(within("plugins/p", at("1.1.0")));
  await publish(within("plugins/p", at("1.2.0")));
  await idle();
  expect(await versionsOf(get)).toEqual(["1.0.0", "1.1.0", "1.2.0"]);
  expect(await get("/plugins/acme/p/spec?version=1.0.0")).toEqual(first);
  await publish(within("plugins/p", at("1.1.0")));
  expect((await releasesOf(get))[0]).toMatchObject({ version: "1.1.0", current: true, historical: false });
});

test("history follows a plugin through its entry's version, a moved folder and a former name", async () => {
  const listing = (name: string, source: string, version: string, more = {}) => ({
    [MARKETPLACE]: { name: "acme", plugins: [{ name, source, version }], ...more },
  });
  const repository = createRepository({ ...listing("old", "./a", "0.1.0"), "a/x": "1" });
  repository.commit({ ...listing("old", "./b", "0.2.0"), a: null, "b/x": "2" });
  repository.commit(listing("p", "./b", "0.3.0", { renames: { old: "p" } }));
  const { add, get, idle } = await startRegistry();
  await add(repository.path);
  await idle();
  expect(await versionsOf(get)).toEqual(["0.1.0", "0.2.0", "0.3.0"]);
});

test("a pinned entry gets only what was once pinned, and one that follows gets its upstream's past", async () => {
  const [forge, npm] = [await serveForge(), await serveNpm()];
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", forge.address);
  vi.stubEnv("npm_config_registry", npm.url);
  const upstream = createRepository({});
  const [one, , three] = ["1.0.0", "2.0.0", "3.0.0"].map((version) => upstream.commit(at(version)));
  for (const version of ["3.0.0-rc.1", "1.0.0", "2.0.0"]) await npm.publish("n", version);
  const url = forge.host("a/p", upstream.path);
  const market = createRepository(pointersTo({ p: { url, sha: one } }));
  market.commit(pointersTo({ p: { url, sha: three }, follower: { url }, n: { npm: "n" } }));
  const { add, get, idle } = await startRegistry();
  await add(market.path);
  await idle();
  expect(await versionsOf(get)).toEqual(["1.0.0", "3.0.0"]);
  expect(await versionsOf(get, "follower")).toEqual(["1.0.0", "2.0.0", "3.0.0"]);
  expect(await versionsOf(get, "n")).toEqual(["1.0.0", "2.0.0"]);
});

test("releases that an older reader stored are read again", async () => {
  const { publish, sync, get, idle, registry } = await registryWith({ p: guardOf(["true"]) });
  await publish(within("plugins/p", at("2.0.0")));
  await idle();
  await registry.db.write(async (transaction) => {
    await transaction.update(contents).set({ readerRevision: 0, capabilities: [] });
    await transaction.update(marketplaces).set({ readerRevision: 0 });
  });
  await sync();
  await idle();
  expect((await get("/plugins/acme/p/spec?version=1.0.0")).capabilities).toMatchObject([{ kind: "hook" }]);
});

test("a poll costs one request when nothing changed, picks up what did, and keeps a failure apart from the last success", async () => {
  vi.stubEnv("PLUGPORT_POLL_SECONDS", "0");
  const [forge, repository] = [await serveForge(), createRepository(marketplaceOf({ p: {} }))];
  const { add, get, idle, registry } = await startRegistry();
  const soon = (check: () => Promise<void>) => vi.waitFor(check, { timeout: 15_000, interval: 20 });
  await add(forge.host("a/m", repository.path));
  await idle();
  const added = await get("/marketplaces/acme");
  forge.requests.length = 0;
  const polling = { ...registry, pollSeconds: 0.001 };
  await queuePolls(polling);
  await idle();
  expect(forge.requests).toEqual(["GET a/m"]);
  const polled = await get("/marketplaces/acme");
  expect([polled.lastSuccessAt > added.lastSuccessAt, polled.report]).toEqual([true, added.report]);

  registry.pollSeconds = polling.pollSeconds;
  repository.commit(within("plugins/p", at("2.0.0")));
  await soon(async () => expect((await get("/plugins/acme/p")).version).toBe("2.0.0"));
  forge.host("a/m", "/nowhere");
  await soon(async () => expect((await get("/marketplaces/acme")).error).not.toBeNull());
  const failed = await get("/marketplaces/acme");
  expect([failed.lastAttemptAt > failed.lastSuccessAt, failed.pluginCount]).toEqual([true, 1]);
});

test("a former pin whose server was down is looked for again", async () => {
  const forge = await serveForge();
  vi.stubEnv("PLUGPORT_ALLOW_HOSTS", forge.address);
  const [upstream, access] = [createRepository(at("1.0.0")), { failures: 4 }];
  const market = createRepository(
    pointersTo({ p: { url: forge.host("a/p", upstream.path, access), sha: upstream.git("rev-parse", "HEAD") } }),
  );
  market.commit({ ...pointersTo({ p: "./p" }), ...within("p", at("2.0.0")) });
  const { add, sync, get, idle } = await startRegistry();
  await add(market.path);
  await idle();
  expect(await versionsOf(get)).toEqual(["2.0.0"]);
  await sync();
  await idle();
  expect(await versionsOf(get)).toEqual(["1.0.0", "2.0.0"]);
});
