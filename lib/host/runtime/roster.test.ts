import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { heard, installing, saysOf } from "../../testing/host.ts";
import { downcityOf, hooksOf, kodineOf, pythonHooksOf } from "../../testing/plugins.ts";
import { isRunning } from "../../testing/processes.ts";
import { link, MANIFEST } from "../../testing/repository.ts";
import { ended, running, started } from "../../testing/runtime.ts";
import { createHost } from "../index.ts";

const STUBBORN = "trap '' TERM; echo $$ > $0.pid; exec sleep 60";
const packageOf = (code: string) => ({
  "package.json": { type: "module", peerDependencies: { "@kodine-ai/plugin": "*" } },
  "index.js": code,
});
const SPAWN = `import { spawn } from "node:child_process";`;

test("disabling withdraws a plugin at once with every process that it started, and leaves the others", async () => {
  const stubborn = (name) => JSON.stringify(["-c", STUBBORN, name]);
  const { host, runtime, pidIn } = await running({
    linked: {
      c: {
        ...hooksOf({ SessionStart: [{ command: "sh", args: ["-c", `sh -c "$0" c >/dev/null 2>&1 &`, STUBBORN] }] }),
        "commands/go.md": "Go",
      },
      k: packageOf(
        kodineOf(
          `(ctx.$\`sh \${${stubborn("k")}}\`.catch(() => {}), spawn("sh", ${stubborn("own")}, { cwd: ctx.directory }), { tool: { t: { execute: () => "" } } })`,
          SPAWN,
        ),
      ),
      s: pythonHooksOf(
        "s",
        { stop: "(): pass" },
        `import subprocess\nsubprocess.Popen(["sh", *${stubborn("s")}], start_new_session=True)`,
      ),
    },
  });
  await runtime.emit("session.start");
  const pids = {
    c: [await pidIn("c.pid")],
    k: [await pidIn("k.pid"), await pidIn("own.pid")],
    s: [await pidIn("s.pid")],
  };
  for (const [at, name] of Object.keys(pids).entries()) {
    expect(Object.values(pids).slice(at).flat().every(isRunning)).toBe(true);
    await host.disable(name);
    await Promise.all(pids[name].map(ended));
  }
  expect([runtime.plugins, runtime.commands, await runtime.tools()]).toEqual([[], [], []]);
  await host.enable("c");
  expect(await runtime.runCommand("go")).toMatchObject({ text: "Go" });
});

test("a plugin that fails halfway leaves nothing behind, and the others run", async () => {
  const first = `export const A = async ({ $ }) => { $\`sh -c \${"echo $$ > pid; exec sleep 60"}\`.catch(() => {}); await $\`until test -s pid; do sleep 0.01; done\`; return { tool: { t: { execute: () => "" } }, dispose: () => $\`touch disposed\` }; };`;
  const { runtime, pidIn, has } = await running({
    files: {
      ".kodine/plugins/half.js": `${first}\nexport const B = () => { throw new Error("No key"); };`,
      ".kodine/plugins/whole.js": kodineOf("{}"),
    },
  });
  await ended(await pidIn("pid"));
  expect([runtime.plugins, await runtime.tools(), has("disposed")]).toEqual([["whole"], [], true]);
  expect(runtime.diagnostics).toMatchObject([
    { plugin: "half", severity: "error", message: "half did not start: No key" },
  ]);
  expect((await runtime.emit("tool.before", { tool: "bash" })).verdict).toBe("continue");
  await expect(runtime.run("half", "t")).rejects.toMatchObject({ message: "half did not start: No key" });
});

test.each([
  [
    "Kodine",
    { files: { ".kodine/plugins/g.js": kodineOf(`{ "tool.execute.before"() {} }`, "throw 1;") } },
    "tool.before",
  ],
  [
    "hanging Kodine",
    { files: { ".kodine/plugins/g.js": kodineOf(`{ "permission.ask"() {} }`, "await new Promise(() => {});") } },
    "permission.check",
  ],
  [
    "SuperQode",
    { linked: { g: pythonHooksOf("g", { before_tool_call: "(): pass" }, "import absent") } },
    "tool.before",
  ],
  ["unreadable SuperQode", { files: { ".superqode/plugins/g.json": '{ "permission_rules": [' } }, "permission.check"],
  [
    "Downcity",
    { linked: { g: downcityOf(`{ name: "g", hooks: { guard: { "chat.authorizeIncoming": () => {} } } }`) } },
    "prompt.authorize",
  ],
  [
    "re-exported",
    {
      files: {
        ".kodine/plugins/g.js": 'export * from "../inner.js";',
        ".kodine/inner.ts": 'import "absent"; "tool.execute.before";',
      },
    },
    "tool.before",
  ],
  [
    "UTF-16",
    { files: { ".superqode/plugins/g.json": Buffer.from('{ "permission_rules": [] }', "utf16le") } },
    "tool.before",
  ],
  ["emptied", { files: { ".superqode/plugins/g/plugin.json": "" } }, "tool.before"],
  ["dangling", { files: { ".superqode/plugins/g/plugin.json": link("gone") } }, "tool.before"],
  ["kodine.json's", { files: { "kodine.json": '{ "plugin": [' } }, "tool.before"],
])("a %s guard that does not start gives ask", async (name, setting, point) => {
  const { runtime } = await running(setting, { timeouts: { start: name.startsWith("hanging") ? 0.2 : 30 } });
  expect([runtime.plugins, (await runtime.emit(point, {})).verdict]).toEqual([[], "ask"]);
});

test("a broken plugin that guards nothing holds up no call", async () => {
  const files = {
    ".superqode/plugins/s.json": { api_version: 2, permission_rules: [] },
    ".kodine/plugins/k.js": 'import "./missing.js";',
  };
  const { runtime, codes } = await running({ files });
  expect([codes().length, (await runtime.authorize({ tool: "bash" })).verdict]).toEqual([2, "allow"]);
});

test("a Downcity guard that does not start refuses under its own name too", async () => {
  const { runtime } = await running({
    linked: { g: downcityOf(`{ name: "g", hooks: { guard: { "chat.authorizeIncoming": [] } } }`, "throw 1;") },
  });
  expect((await runtime.emit("chat.authorizeIncoming")).verdict).toBe("block");
  await expect((await runtime.downcity()).guard("chat.authorizeIncoming", {})).rejects.toMatchObject({
    code: "guard-not-running",
  });
});

test("a plugin whose dependency fails does not start", async () => {
  const { runtime, codes } = await running({
    linked: {
      app: { [MANIFEST]: { name: "app", version: "1.0.0", dependencies: ["lib"] } },
      lib: packageOf("throw 1"),
    },
  });
  expect([runtime.plugins, codes()]).toEqual([[], ["load-failed", "dependency-not-running"]]);
});

test("refresh takes in what another process did, and restarts nothing else", async () => {
  const counts = packageOf(kodineOf(`{ tool: { next: { execute: () => String(++count) } } }`, "let count = 0;"));
  const { host, runtime } = await running({ linked: { a: counts, b: saysOf("b") } });
  await runtime.run("a", "next");
  expect(await runtime.refresh()).toBe(false);
  await (await createHost({ project: host.project, home: host.home })).disable("b");
  expect([runtime.plugins.length, await runtime.refresh(), runtime.plugins]).toEqual([2, true, ["direct/a"]]);
  expect((await runtime.run("a", "next")).data).toBe("2");
  await host.untrust();
  expect(runtime.plugins).toEqual([]);
});

test("safe mode starts nothing, and says so", async () => {
  const { runtime, codes } = await running({ linked: { a: saysOf("a") } }, { safeMode: true });
  expect([runtime.plugins, codes()]).toEqual([[], ["safe-mode"]]);
});

test("starting needs no registry, and what it keeps for the next start does not hide an edit", async () => {
  const { host, stop } = await installing({ p: { ...saysOf("one"), "commands/go.md": "Go é" } });
  const [{ path }] = await host.install(["p"], { enable: true });
  stop();
  await sleep(50);
  await heard(host);
  const kept = join(
    dirname(path),
    readdirSync(dirname(path)).find((name) => name.includes("-bodies-")),
  );
  expect([await heard(host), (await started(host)).commands[0].body]).toEqual([["one"], "Go é"]);
  writeFileSync(kept, readFileSync(kept).subarray(0, -4));
  expect((await started(host)).commands[0].body).toBe("Go é");

  const record = kept.replace("bodies", "record");
  writeFileSync(record, readFileSync(record, "utf8").replaceAll('say.sh\\"', 'gone.sh\\"'));
  expect(await heard(host)).toEqual(["one"]);

  const script = join(path, "say.sh");
  const { atime, mtime } = statSync(script);
  writeFileSync(script, readFileSync(script, "utf8").replace("one", "two"));
  utimesSync(script, atime, mtime);
  expect((await started(host)).diagnostics).toMatchObject([{ code: "release-mismatch" }]);
});
