import { eq } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { jobs } from "../../../db/job-schema.ts";
import { serveGitHub } from "../../testing/loopback.ts";
import { startRegistry } from "../../testing/registry.ts";
import { createRepository, MARKETPLACE, marketplaceOf } from "../../testing/repository.ts";
import { claimJob } from "../jobs/lease.ts";
import { runJob } from "../jobs/run-job.ts";

const withFile = (name: string) => ({
  path: createRepository(marketplaceOf({ p: {} }, { name })).path,
  files: { [MARKETPLACE]: 200 },
});

test("an organisation's marketplaces are found on every page, and a second look adds nothing", async () => {
  const github = await serveGitHub();
  const { run, idle, get, operator } = await startRegistry({ env: github.environment });
  github.create("acme-org/first", withFile("tools"));
  for (let at = 0; at < 110; at++) github.create(`acme-org/app${at}`, { files: { ".github/ci.yml": 1 } });
  github.create("acme-org/last", withFile("tools"));
  github.create("acme-org/fork", { ...withFile("fork"), fork: true });
  github.create("acme-org/broken", { files: { "marketplace.json": 1 } });
  github.create("person/own", withFile("own"));
  const discover = async (org: string) => {
    const { id } = await run("/discoveries", { org });
    await idle();
    return (await operator("GET", `/jobs/${id}`)).body;
  };
  expect((await discover("acme-org")).discovery).toMatchObject({ listed: 2, failed: 1, pending: 0, known: 0 });
  expect((await get("/marketplaces")).marketplaces.map(({ name, trust }) => `${name} ${trust}`)).toEqual([
    "acme-org-last community",
    "tools community",
  ]);
  expect((await operator("GET", "/jobs")).body.jobs).toMatchObject([
    { kind: "add", source: expect.stringContaining("broken") },
  ]);
  await operator("DELETE", "/marketplaces/tools");
  expect((await discover("acme-org")).discovery).toMatchObject({ listed: 0, known: 2 });
  expect([(await discover("person")).discovery.listed, (await discover("nobody")).error.code]).toEqual([
    1,
    "owner-not-found",
  ]);
});

test("code search gets past 1,000 results, and goes on after each rate limit and restart", async () => {
  const github = await serveGitHub();
  for (let at = 0; at < 1500; at++) github.create(`owner${at}/plugins`, { files: { [MARKETPLACE]: 100 + at } });
  for (let at = 0; at < 1010; at++) github.create(`copy${at}/plugins`, { files: { [MARKETPLACE]: 9000 } });
  github.create("hidden/plugins", { files: { [MARKETPLACE]: 5 }, private: true });
  github.create("deep/plugins", { files: { [`examples/${MARKETPLACE}`]: 5 } });
  github.state.limits.code_search = 30;
  github.state.windowSeconds.code_search = 1;
  github.state.faults.push([403, { message: "You have exceeded a secondary rate limit" }, { "retry-after": "1" }]);
  const first = await startRegistry({ env: github.environment, working: false });
  const { id } = (await first.operator("POST", "/discoveries", { search: "" })).body;

  let job = { status: "queued", discovery: { resumesAt: null } };
  let turns = 0;
  for (; job.status === "queued"; turns++) {
    const { registry, operator } = await startRegistry({ env: github.environment, working: false, data: first.data });
    const claimed = await vi.waitUntil(() => claimJob(registry.db, eq(jobs.id, id)), { timeout: 5000 });
    await runJob(registry, claimed, new AbortController().signal);
    job = (await operator("GET", `/jobs/${id}`)).body;
  }
  expect([turns > 1, job]).toMatchObject([
    true,
    { status: "succeeded", discovery: { pending: 2500, unreachable: 10 } },
  ]);
  expect(github.calls.filter((call) => !call.startsWith("200"))).toEqual(["403 /search/code"]);
});

test("code search says that it needs a token", async () => {
  const { operator } = await startRegistry({
    env: { ...(await serveGitHub()).environment, PLUGPORT_GITHUB_TOKEN: "" },
  });
  expect((await operator("POST", "/discoveries", { search: "" })).body.code).toBe("github-token-needed");
});

test.each(["an outage", "half of the rate limit"])("a discovery waits after %s", async (cause) => {
  const github = await serveGitHub();
  for (let at = 0; at < 10; at++) github.create(`acme-org/app${at}`);
  if (cause === "an outage") github.state.faults.push([502, {}]);
  else github.state.limits.core = 10;
  const { operator } = await startRegistry({ env: github.environment });
  const { id } = (await operator("POST", "/discoveries", { org: "acme-org" })).body;
  await vi.waitUntil(async () => (await operator("GET", `/jobs/${id}`)).body.discovery.resumesAt, { timeout: 5000 });
  expect(github.calls).toHaveLength(cause === "an outage" ? 1 : 6);
});

test("what was removed does not come back by a discovery, under a new name either", async () => {
  const github = await serveGitHub();
  const { add, run, idle, get, operator } = await startRegistry({ env: github.environment });
  github.create("acme-org/old", withFile("tools"));
  await add(`${github.url}/acme-org/old`);
  await operator("DELETE", "/marketplaces/tools?freeName=true");
  github.move("acme-org/old", "acme-org/new");
  await run("/discoveries", { org: "acme-org" });
  await idle();
  expect([(await get("/marketplaces")).marketplaces, (await operator("GET", "/jobs")).body.jobs]).toMatchObject([
    [],
    [{ error: { message: expect.stringContaining("The operator has removed") } }],
  ]);
});
