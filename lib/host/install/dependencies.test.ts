import { expect, test } from "vitest";
import { serveOnLoopback } from "../../testing/loopback.ts";
import { registryWith, trustedHost } from "../../testing/registry.ts";
import { guardOf, MANIFEST } from "../../testing/repository.ts";

const APP = { [MANIFEST]: { name: "app", version: "1.0.0", dependencies: ["lib@^1.0.0"] } };

test("a version that an installed plugin cannot work with is refused", async () => {
  const { url, publish } = await registryWith({ app: APP, lib: {} });
  const host = await trustedHost(url);
  await host.install(["app"]);
  await publish({ [`plugins/lib/${MANIFEST}`]: { name: "lib", version: "2.0.0" } });
  await expect(host.install(["lib"])).rejects.toMatchObject({
    code: "version-conflict",
    message: expect.stringContaining("acme/app needs acme/lib@^1.0.0"),
  });
  expect(await host.list()).toMatchObject([{ version: "1.0.0" }, { version: "1.0.0" }]);
});

test("installing with enable takes in new dependencies, and leaves a disabled one disabled", async () => {
  const host = await trustedHost((await registryWith({ app: APP, lib: {} })).url);
  expect(await host.install(["app"], { enable: true })).toMatchObject([{ enabled: true }, { enabled: true }]);
  await host.disable("acme/lib@1.0.0");
  expect(await host.install(["app"], { enable: true })).toMatchObject([{ enabled: true }, { enabled: false }]);
});

test("a plugin that nothing needs is not installed, whatever the registry says", async () => {
  const { get, anonymous } = await registryWith({ p: {}, extra: guardOf(["true"]) });
  const dependencies = [{ name: "extra", marketplace: null, range: null }];
  const specs = [await get("/plugins/acme/extra/spec"), { ...(await get("/plugins/acme/p/spec")), dependencies }];
  const { url } = await serveOnLoopback(({ method, url: path = "" }, response) => {
    if (method === "POST") response.setHeader("content-type", "application/json").end(JSON.stringify({ specs }));
    else void anonymous("GET", path).then(({ bytes }) => response.end(bytes));
  });
  const host = await trustedHost(url);
  await host.install(["p"], { enable: true });
  expect(await host.list()).toMatchObject([{ id: "acme/p" }]);
});
