import { once } from "node:events";
import { createServer, get } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { listen } from "../lib/server/listen.ts";
import { descendantsOf, isRunning } from "../lib/testing/processes.ts";
import { folderOf, marketplaceOf } from "../lib/testing/repository.ts";
import { expect, PACKAGE_ROOT, test } from "./fixtures.ts";

async function silentServer() {
  const server = createServer(() => {}).unref();
  return { server, port: await listen(server, "127.0.0.1", 0) };
}

test("a taken port and an unwritable data folder each get one clear line", async ({ user }) => {
  const { port } = await silentServer();
  expect(await user.run("serve", "--port", String(port))).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^plugport: Port \d+ is already in use.*--port.*\n$/),
  });
  const underFile = join(folderOf({ file: "" }), "file", "data");
  expect(await user.run("serve", "--port", "0", "--data", underFile)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^plugport: The data folder .* cannot be written.*--data.*\n$/),
  });
});

test("a SQLite addon that cannot load gets one line with the fix", async ({ user }) => {
  const cli = join(PACKAGE_ROOT, "dist/cli.js");
  expect(await user.start(process.execPath, ["--no-addons", cli, "serve", "--port", "0"]).ended).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^plugport: better-sqlite3 is not built.*npm rebuild.*\n$/),
  });
});

for (const [how, signal, group] of [
  ["Ctrl-C", "SIGINT", true],
  ["kill", "SIGTERM", false],
  ["kill -9", "SIGKILL", false],
] as const) {
  test(`${how} ends every process, a hanging git fetch included`, async ({ user }) => {
    const { server: git, port } = await silentServer();
    const fetching = once(git, "request");
    const server = await user.serve(`http://127.0.0.1:${port}/slow.git`);
    await fetching;
    const processes = descendantsOf(server.pid);
    expect(processes.length).toBeGreaterThanOrEqual(3);
    process.kill(group ? -server.pid : server.pid, signal);
    expect(await server.ended).toMatchObject({
      status: signal === "SIGKILL" ? null : 0,
      stderr: expect.not.stringMatching(/error|plugport:/i),
    });
    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
  });
}

test("serve adds its sources, goes on past a bad one, and has them after a restart", async ({ user }) => {
  const first = await user.serve("/no/such/folder", folderOf(marketplaceOf({ p: {} })));
  await first.printed(/acme lists 1 plugin/);
  await first.printed(/"\/no\/such\/folder" cannot be opened/);
  await user.stopAll();
  await user.serve();
  expect(await user.json("marketplace", "list")).toMatchObject([
    { name: "plugport", trust: "official" },
    { name: "acme", trust: "community" },
  ]);
});

test("a request under a stranger's host name is turned away", async ({ user }) => {
  const { url } = await user.serve();
  const [response] = await once(
    get(`${url}/api/v1/plugins`, { headers: { host: "rebound.example.invalid" } }),
    "response",
  );
  expect(response.resume().statusCode).toBe(421);
});

test("Next alone serves a spec, its archive and the pages", async ({ user, request }) => {
  const next = createRequire(join(PACKAGE_ROOT, "package.json")).resolve("next/dist/bin/next");
  const server = user.start(process.execPath, [next, "start", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: PACKAGE_ROOT,
    more: { NEXT_TELEMETRY_DISABLED: "1" },
  });
  const url = await server.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const spec = await (await request.get(`${url}/api/v1/plugins/plugport/shell-guard/spec`)).json();
  expect(spec).toMatchObject({
    id: "plugport/shell-guard",
    trust: "official",
    release: expect.stringMatching(/^sha256:/),
  });
  expect(await (await request.get(`${url}/api/v1/plugins/plugport/none/spec`)).json()).toMatchObject({
    status: 404,
    code: "plugin-not-found",
  });
  expect(await (await request.get(`${url}/plugins/${spec.id}`)).text()).toContain("What it runs");
  await user.json("trust", "yes");
  expect(await user.json("install", spec.id, "--registry", url)).toMatchObject([{ release: spec.release }]);
});
