import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import {
  cloneOf,
  diagnosticsOf,
  heard,
  installing,
  replaceIn,
  saysOf,
  sharedFilesOf,
  storeOf,
  versionsOf,
} from "../../../testing/host.ts";
import { registryWith, trustedHost } from "../../../testing/registry.ts";

async function withEnabled() {
  const onWarning = vi.fn();
  const setup = await installing({ p: saysOf("p"), q: saysOf("q") }, { onWarning });
  await setup.release("p", "1.1.0");
  await setup.host.install(["p", "q"], { enable: true });
  const withdraw = (how: string, version = "1.1.0") =>
    setup.operator("POST", `/plugins/acme/p/${how}`, { version, reason: "It leaks" });
  return { ...setup, withdraw, warnings: () => onWarning.mock.calls.splice(0).map(([{ code }]) => code) };
}

test("a yanked release still installs from a lock and by version, with a warning, and passes an audit", async () => {
  const { host, withdraw, url, warnings } = await withEnabled();
  await withdraw("yank");
  const clone = await cloneOf(host);
  await clone.trust();
  await clone.sync({ frozen: true });
  expect([await heard(clone), await host.audit()]).toMatchObject([
    ["p", "q"],
    { ok: true, problems: [{ code: "release-yanked" }] },
  ]);
  await expect((await trustedHost(url)).install(["p"])).rejects.toMatchObject({
    message: expect.stringContaining("It leaks"),
    hint: expect.stringContaining("acme/p@1.0.0"),
  });
  expect((await host.update()).stays).toMatchObject([{ id: "acme/p", reason: "withdrawn" }]);
  await host.install(["p@1.1.0"]);
  expect(warnings()).toEqual(["release-yanked", "release-yanked"]);
});

test.each(["audit", "sync"] as const)(
  "once %s has told of a revocation, no project loads the release, and its guard asks",
  async (command) => {
    const { host, withdraw, stop } = await withEnabled();
    const other = await cloneOf(host, { home: host.home });
    await other.trust();
    const runtime = await host.start();
    await withdraw("revoke");
    expect(await heard(host)).toEqual(["p", "q"]);
    if (command === "sync") await expect(host.sync()).rejects.toMatchObject({ code: "release-revoked" });
    else
      expect(await host.audit()).toMatchObject({
        ok: false,
        plugins: [{ status: "revoked", reason: "It leaks" }, { status: "active" }],
      });
    stop();
    await runtime.refresh();
    expect(await runtime.emit("tool.before", {}).finally(() => runtime.close())).toMatchObject({
      verdict: "ask",
      context: ["q"],
      reason: expect.stringContaining("It leaks"),
    });
    expect([await diagnosticsOf(other), (await other.list())[0]?.refused?.code, (await other.doctor()).ok]).toEqual([
      ["release-revoked"],
      "release-revoked",
      false,
    ]);
    await expect(other.sync({ offline: true })).rejects.toMatchObject({ code: "release-revoked" });
    await expect(other.enable("p")).rejects.toMatchObject({ code: "release-revoked" });
    expect((await other.audit()).problems.map(({ code }) => code)).toEqual(["not-audited", "release-revoked"]);
  },
);

test("a fresh checkout is audited without trust, and restores all but the revoked release", async () => {
  const { host, withdraw } = await withEnabled();
  await withdraw("revoke");
  const clone = await cloneOf(host);
  expect([(await clone.audit()).ok, storeOf(clone)]).toEqual([false, []]);
  await expect(clone.sync({ frozen: true })).rejects.toMatchObject({ hint: expect.stringContaining("acme/p@1.0.0") });
  expect([storeOf(clone), sharedFilesOf(clone)]).toEqual([["q"], sharedFilesOf(host)]);
});

test("the way out is another release, and there is no rolling back to the revoked one", async () => {
  const { host, withdraw, release } = await withEnabled();
  await withdraw("revoke");
  await host.audit();
  await release("q", "2.0.0");
  await host.update(undefined, { yes: true });
  expect(await versionsOf(host)).toEqual(["p@1.1.0", "q@2.0.0"]);
  await host.install(["p@1.0.0"], { yes: true });
  expect([await heard(host), (await host.audit()).ok]).toEqual([["p", "q"], true]);
  await expect(host.rollback("p")).rejects.toMatchObject({ code: "release-revoked" });
});

test("only the registry that revoked a release can take that back", async () => {
  const { host, withdraw, operator, url } = await withEnabled();
  await withdraw("revoke");
  await host.audit();
  const mirror = await registryWith({ p: saysOf("p"), q: saysOf("q") });
  await mirror.publish({ "plugins/p/.claude-plugin/plugin.json": { name: "p", version: "1.1.0" } });
  replaceIn(host, url, mirror.url);
  await expect(host.sync()).rejects.toMatchObject({ code: "release-revoked" });
  replaceIn(host, mirror.url, url);
  await operator("DELETE", "/plugins/acme/p/revoke?version=1.1.0");
  await host.sync();
  expect(await heard(host)).toEqual(["p", "q"]);
});

test("a registry that only an untrusted project names cannot stop the user's plugins", async () => {
  const { host } = await withEnabled();
  const hostile = await withEnabled();
  await hostile.withdraw("revoke");
  await (await cloneOf(hostile.host, { home: host.home })).audit();
  expect(await heard(host)).toEqual(["p", "q"]);
});

test("a release that was revoked while another ran cannot be rolled back to", async () => {
  const { host, withdraw, release } = await withEnabled();
  await release("p", "1.2.0");
  await host.update();
  await withdraw("revoke");
  expect((await host.audit()).ok).toBe(true);
  await expect(host.rollback("p")).rejects.toMatchObject({ code: "release-revoked" });
});

test("an update that hears of a revocation acts on it", async () => {
  const { host, withdraw, warnings } = await withEnabled();
  await withdraw("revoke");
  await host.update();
  expect([warnings(), await heard(host)]).toEqual([["release-revoked"], ["q"]]);
});

test.each(["id", "digest"])(
  "a lockfile that gives a revoked release another %s does not get it to run",
  async (field) => {
    const { host, withdraw, get } = await withEnabled();
    const { id, digest } = await get("/plugins/acme/p");
    // Only files that have been still for a moment have their reading kept.
    await setTimeout(50);
    await heard(host);
    await withdraw("revoke");
    await host.audit();
    replaceIn(host, ...((field === "id" ? [id, "other/p"] : [digest, `sha256:${"0".repeat(64)}`]) as [string, string]));
    await host.trust();
    expect([await heard(host), (await host.audit()).ok]).toEqual([["q"], false]);
  },
);

test("another publisher's copy of the files runs, unless they are revoked everywhere", async () => {
  const { host, withdraw, add, repository, operator, get, url } = await withEnabled();
  await add(repository.path, { name: "copy" });
  const other = await trustedHost(url, { home: host.home });
  await other.install(["copy/p"], { enable: true });
  await withdraw("revoke");
  await host.audit();
  expect(await heard(other)).toEqual(["p"]);
  await operator("POST", "/revocations", { digest: (await get("/plugins/copy/p")).digest, reason: "Malware" });
  await host.audit();
  expect(await heard(other)).toEqual([]);
});

test("a damaged record of revocations lets nothing pass for good, and an audit rebuilds it", async () => {
  const { host, url } = await withEnabled();
  writeFileSync(join(host.home, "revoked.json"), '{"sha');
  expect(await heard(host)).toEqual([]);
  await (await trustedHost(url, { home: host.home })).install(["q"]);
  expect(await diagnosticsOf(host)).toEqual(["revocations-damaged"]);
  expect([(await host.audit()).ok, await heard(host)]).toEqual([true, ["p", "q"]]);
});
