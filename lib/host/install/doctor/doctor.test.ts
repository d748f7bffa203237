import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { commandsIn } from "../../../format/plugin/programs.ts";
import { installing, manifestOf, saysOf, sharedFilesOf } from "../../../testing/host.ts";
import { pythonHooksOf } from "../../../testing/plugins.ts";
import { trustedHost } from "../../../testing/registry.ts";
import { executable, folderOf, guardOf, marketplaceOf, writeFiles } from "../../../testing/repository.ts";
import type { DoctorReport } from "../../index.ts";

const summary = ({ problems }: DoctorReport) => problems.map(({ plugin, code }) => `${plugin} ${code}`);

test("it names each fault with its mend, runs nothing, and sync repairs the files", async () => {
  const { host } = await installing({
    edited: saysOf("one"),
    fine: { ...guardOf(["touch ran"]), ".codex-plugin/plugin.json": { name: "fine", skills: "./absent" } },
    gone: {},
    keyless: manifestOf("keyless", { userConfig: { key: { type: "string", required: true, sensitive: true } } }),
    scriptless: guardOf(['sh "${CLAUDE_PLUGIN_ROOT}/absent.sh"']),
    toolless: {
      ...guardOf(["${CLAUDE_PLUGIN_ROOT}/run"]),
      run: executable("#!/usr/bin/env no-such-interpreter\n"),
      ".mcp.json": { server: { command: "no-such-server", env: { A: "b c" } } },
    },
  });
  const [edited, , gone] = await host.install(["edited", "fine", "gone", "keyless", "scriptless", "toolless"], {
    enable: true,
  });
  writeFiles(edited.path, saysOf("two"));
  rmSync(gone.path, { recursive: true });

  const report = await host.doctor();
  expect([report.ok, existsSync(join(host.project, "ran"))]).toEqual([false, false]);
  expect(report.problems).toMatchObject([
    { plugin: "acme/edited", message: expect.stringContaining("say.sh"), hint: "Run `plugport sync`." },
    { plugin: "acme/gone", code: "not-in-store", hint: "Run `plugport sync`." },
    {
      plugin: "acme/keyless",
      hint: expect.stringMatching(/config acme\/keyless key.*PLUGPORT_SETTING_ACME_KEYLESS__KEY/),
    },
    { plugin: "acme/scriptless", code: "script-missing", hint: expect.stringContaining("publisher") },
    { plugin: "acme/toolless", hint: "Install no-such-interpreter.", file: "run" },
    { plugin: "acme/toolless", hint: "Install no-such-server.", file: ".mcp.json" },
  ]);
  await host.sync();
  expect(summary(await host.doctor()).join()).not.toMatch(/edited|gone/);
});

test("a secret in the project file is an error, and setting it moves it out", async () => {
  const { host, read } = await installing({
    p: manifestOf("p", { userConfig: { key: { type: "string", sensitive: true } } }),
  });
  await host.install(["p"]);
  writeFiles(host.project, {
    "plugport.json": read("plugport.json").replace("false", 'false, "settings": { "key": "dummy" }'),
  });
  expect(summary(await host.doctor({ path: "." }))).toEqual(["acme/p secret-in-project"]);
  await host.configure("p", { settings: { key: "dummy" } });
  expect([(await host.doctor()).ok, sharedFilesOf(host).join()]).toEqual([true, expect.not.stringContaining("dummy")]);
});

test("a path need not be installed, and may be a manifest or a marketplace", async () => {
  const host = await trustedHost(undefined);
  const market = folderOf(marketplaceOf({ fine: {}, p: guardOf(["no-such-program"]) }, { owner: { name: "Acme" } }));
  expect(summary(await host.doctor({ path: market }))).toEqual(["p program-missing"]);
  expect(await host.doctor({ path: join(market, "plugins/fine") })).toEqual({
    ok: true,
    plugins: ["fine"],
    problems: [],
  });
  const broken = folderOf({
    "plugin.json": { id: "b", version: "1.0.0", event_hooks: [{ point: "never", handler: "a:b" }] },
  });
  expect(summary(await host.doctor({ path: join(broken, "plugin.json") }))).toContain("b unknown-event");
});

test("with runtime, it reports what does not start", async () => {
  const host = await trustedHost(undefined);
  await host.install([folderOf(pythonHooksOf("s", { stop: "(): pass" }, "import absent"))], { enable: true });
  expect([summary(await host.doctor()), summary(await host.doctor({ runtime: true }))]).toEqual([
    [],
    ["direct/s load-failed"],
  ]);
});

test.each([
  ["A=1 B='x y' node a.js 2>&1 | jq . && echo done", ["node", "jq"]],
  ['cd "a; b" && exec "my tool" x', ["my tool"]],
  ["command -v ruff && ruff check", []],
  ["prettier --write x || true", []],
  ["if [ -f x ]; then black x; fi", []],
  ['echo "a | b" > out; sort out', ["sort"]],
])("the line %s is sure to start %j", (line, programs) => {
  expect(commandsIn(line)).toEqual(programs);
});

test("no text in quotes is taken for a program", () => {
  fc.assert(
    fc.property(fc.string(), (text) => {
      expect(commandsIn(`tool '${text.replaceAll("'", "")}'`)).toEqual(["tool"]);
    }),
  );
});
