import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { cloneOf, heard, installing, saysOf, storeOf } from "../../../testing/host.ts";
import { trustedHost } from "../../../testing/registry.ts";

test("after ten updates, the current release, the rollback and a running host's are left", async () => {
  const { host, release } = await installing({ p: saysOf("0") });
  await host.install(["p"], { enable: true });
  const running = await host.start();
  for (let n = 1; n <= 10; n++) {
    await release("p", `1.${n}.0`, saysOf(String(n)));
    await host.update("p", { yes: true });
  }
  const planned = await host.gc({ dryRun: true });
  expect([planned.removed.length, storeOf(host).length]).toEqual([8, 11]);
  expect([await host.gc(), storeOf(host).length]).toEqual([planned, 3]);
  expect((await running.emit("tool.before", {})).context).toEqual(["0"]);

  await running.close();
  expect((await host.gc()).removed).toMatchObject([{ name: "p" }]);
  await host.rollback("p");
  expect(await heard(host)).toEqual(["9"]);
});

test("what the user or any project uses stays, until that project is gone", async () => {
  const { host, url } = await installing({ dropped: {}, mine: {}, other: {}, restored: {} });
  const [other, elsewhere] = [await trustedHost(url, { home: host.home }), await trustedHost(url)];
  await host.install(["dropped"]);
  await host.install(["mine"], { scope: "user" });
  await other.install(["other"]);
  await elsewhere.install(["restored"]);
  await (await cloneOf(elsewhere, { home: host.home })).sync();
  await host.uninstall("dropped");
  await other.untrust();
  await host.gc();
  expect(storeOf(host)).toEqual(["mine", "other", "restored"]);
  rmSync(other.project, { recursive: true });
  await host.gc();
  expect(storeOf(host)).toEqual(["mine", "restored"]);
});

test("it takes nothing from an update that is waiting for an answer", async () => {
  const confirm = async () => (await host.gc(), true);
  const { host, release } = await installing({ p: saysOf("one") }, { confirm });
  await host.install(["p"], { enable: true });
  await release("p", "2.0.0", saysOf("two"));
  await host.update();
  expect(await heard(host)).toEqual(["two"]);
});
