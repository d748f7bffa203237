import { rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { jobs } from "../../../db/job-schema.ts";
import { serveGit } from "../../testing/loopback.ts";
import { startRegistry } from "../../testing/registry.ts";
import { createRepository, folderOf, marketplaceOf } from "../../testing/repository.ts";
import { claimJob } from "./lease.ts";
import { runJob } from "./run-job.ts";

const FILES = marketplaceOf({ p: {} });
const NEVER = new AbortController().signal;

async function withQueuedJob() {
  const started = await startRegistry({ working: false });
  const source = folderOf(FILES);
  const queue = async () => (await started.operator("POST", "/marketplaces", { source })).body.id;
  const { db } = started.registry;
  const claim = async () => (await claimJob(db)) ?? expect.unreachable("a job should be free");
  const expireLeases = () => db.write(async (transaction) => await transaction.update(jobs).set({ until: 0 }));
  return { ...started, id: await queue(), queue, claim, expireLeases };
}

test("a queued job outlives the server that took the request", async () => {
  const { data, id } = await withQueuedJob();
  expect(await (await startRegistry({ data })).finished(id)).toMatchObject({ status: "succeeded" });
});

test("a request shares a job that has not begun, and waits behind one that has", async () => {
  const { id, queue, claim, registry } = await withQueuedJob();
  expect(await queue()).toBe(id);
  const running = await claim();
  const later = await queue();
  expect(later).not.toBe(id);
  expect(await claimJob(registry.db)).toBeUndefined();
  await runJob(registry, running, NEVER);
  expect((await claim()).id).toBe(later);
});

test("a dead worker's job is taken over, and that worker can publish nothing", async () => {
  const { registry, claim, expireLeases, get } = await withQueuedJob();
  const stale = await claim();
  await expireLeases();
  const fresh = await claim();
  await runJob(registry, stale, NEVER);
  expect((await get("/plugins")).total).toBe(0);
  await runJob(registry, fresh, NEVER);
  expect((await get("/plugins")).total).toBe(1);
});

test("a job that keeps killing its worker is given up", async () => {
  const { registry, id, claim, expireLeases, finished } = await withQueuedJob();
  for (let death = 0; death < 3; death++) await claim().then(expireLeases);
  await runJob(registry, await claim(), NEVER);
  expect((await finished(id)).error.code).toBe("indexer-died");
});

test("a hanging fetch shows progress, holds up no other source, and goes back to the queue on stop", async () => {
  const { operator, add, stopWorker, data } = await startRegistry();
  const server = await serveGit(createRepository(FILES).path, { hang: true });
  const { id } = (await operator("POST", "/marketplaces", { source: server.url })).body;
  const job = async () => (await operator("GET", `/jobs/${id}`)).body;
  await vi.waitFor(
    async () => expect(await job()).toMatchObject({ status: "running", progress: { step: "fetching" } }),
    10_000,
  );
  expect((await add(folderOf(FILES), { name: "other" })).status).toBe("succeeded");

  await stopWorker();
  expect((await job()).status).toBe("queued");
  server.access.hang = false;
  expect((await (await startRegistry({ data })).finished(id)).status).toBe("succeeded");
});

test("a failed sync is listed until its marketplace is removed", async () => {
  const { add, run, idle, operator } = await startRegistry();
  const { path } = createRepository(marketplaceOf({ p: {} }, { name: "tools" }));
  await add(path);
  await idle();
  rmSync(path, { recursive: true });
  await run("/marketplaces/tools/sync");
  expect((await operator("GET", "/jobs")).body.jobs).toMatchObject([{ kind: "sync", marketplace: "tools" }]);
  await operator("DELETE", "/marketplaces/tools");
  expect((await operator("GET", "/jobs")).body.jobs).toEqual([]);
});
