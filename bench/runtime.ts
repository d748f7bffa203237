// Times the built runtime beside its baselines, taking turns. Give a marketplace's folder to start its first 50 plugins
// in place of generated ones.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Host, Runtime, SourceFile } from "../lib/host/index.ts";

type Files = Record<string, string | object>;
type Work = () => unknown;

const LIBRARY = resolve("dist/host.js");
const CALL = { tool: "bash", args: { command: "git status" } };
const HANDLER = "def guard(ctx, name, arguments):\n    return 'rm -rf' not in arguments['command']\n";
const ONE_EVENT =
  "import json, sys, hooks; call = json.load(sys.stdin); print(hooks.guard(None, call['tool'], call['args']))";

const root = mkdtempSync(join(tmpdir(), "plugport-bench-"));
const env = { NODE_ENV: process.env.NODE_ENV, PATH: process.env.PATH, HOME: root, PLUGPORT_HOME: join(root, "home") };
const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
Object.assign(process.env, env, { XDG_CONFIG_HOME: root });
const { createHost }: typeof import("../lib/host/index.ts") = await import(LIBRARY);

/** A project in which these plugins are installed into the store, as a registry's would be, and enabled. */
async function projectWith(plugins: Record<string, Files | SourceFile[]>): Promise<Host> {
  const filesOf = (own: Files | SourceFile[] = []): SourceFile[] =>
    Array.isArray(own)
      ? own
      : Object.entries(own).map(([path, value]) => ({
          path,
          content: typeof value === "string" ? value : JSON.stringify(value),
        }));
  const source = {
    prefix: "bench:",
    resolve: String,
    fetch: (pinned: string) => filesOf(plugins[pinned.slice("bench:".length)]),
  };
  const host = await createHost({ project: mkdtempSync(join(root, "project-")), sources: [source] });
  await host.trust();
  await host.install(
    Object.keys(plugins).map((name) => `bench:${name}`),
    { enable: true },
  );
  return host;
}

/** The median of each, in microseconds for one call. */
async function compare(rounds: number, contenders: [work: Work, calls: number][]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const [at, [work, calls]] of contenders.entries()) {
      const start = performance.now();
      for (let call = 0; call < calls; call++) await work();
      if (round >= 0) times[at]?.push(((performance.now() - start) * 1000) / calls);
    }
  }
  return times.map((all) => all.toSorted((a, b) => a - b)[Math.floor(rounds / 2)] ?? 0);
}

function report(what: string, baseline: string, [ours = 0, theirs = 0]: number[]): void {
  const shown = (time: number): string =>
    time < 1000 ? `${time.toPrecision(3)} µs` : `${(time / 1000).toPrecision(3)} ms`;
  console.log(`${what}: ${shown(ours)}; ${baseline}: ${shown(theirs)}; ratio ${(ours / theirs).toPrecision(3)}`);
}

async function exited(program: string, args: string[], cwd = root, own = process.env): Promise<void> {
  const child = spawn(program, args, { cwd, env: own });
  child.stdin.on("error", () => {}).end(JSON.stringify(CALL));
  child.stdout.resume();
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${program} exited with ${status}`);
}

async function timeHook(
  what: string,
  files: Files,
  calls: number,
  baseline: string,
  work: Work,
  baseCalls = 1,
): Promise<void> {
  const runtime: Runtime = await (await projectWith({ [what.replaceAll(" ", "-")]: files })).start();
  const emit = async (): Promise<void> => {
    if ((await runtime.emit("tool.before", CALL)).verdict !== "continue")
      throw new Error(`${what} did not run cleanly`);
  };
  if (runtime.plugins.length !== 1) throw new Error(`${what} did not start`);
  report(
    what,
    baseline,
    await compare(200, [
      [emit, calls],
      [work, baseCalls],
    ]),
  );
  await runtime.close();
}

function fiftyPlugins(marketplace: string | undefined): Record<string, Files | SourceFile[]> {
  const prompt = `---\ndescription: ${"Does one thing well. ".repeat(8)}\n---\n${"Some instruction.\n".repeat(400)}`;
  const generated = (at: number): Files => ({
    ".claude-plugin/plugin.json": { name: `p${at}`, version: "1.0.0" },
    "hooks/hooks.json": {
      hooks: { PostToolUse: [{ matcher: "Write", hooks: [{ type: "command", command: "true" }] }] },
    },
    ...Object.fromEntries(
      [
        "skills/a/SKILL",
        "skills/b/SKILL",
        "skills/c/SKILL",
        "commands/a",
        "commands/b",
        "agents/a",
        "agents/b",
        "README",
      ].map((name) => [`${name}.md`, prompt]),
    ),
  });
  if (marketplace === undefined)
    return Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`p${at}`, generated(at)]));
  const filesIn = (folder: string): SourceFile[] =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => ({
        path: relative(folder, join(parentPath, name)),
        content: readFileSync(join(parentPath, name)),
      }));
  const names = readdirSync(join(marketplace, "plugins"))
    .filter((name) => existsSync(join(marketplace, "plugins", name, ".claude-plugin")))
    .slice(0, 50);
  return Object.fromEntries(names.map((name) => [name, filesIn(join(marketplace, "plugins", name))]));
}

try {
  writeFileSync(join(root, "hooks.py"), HANDLER);
  const superqode = { id: "p", version: "1.0.0", event_hooks: [{ point: "before_tool_call", handler: "hooks:guard" }] };
  await timeHook(
    "A warm Python hook",
    { "plugin.json": superqode, "hooks.py": HANDLER },
    50,
    "a process for each event",
    () => exited(python, ["-c", ONE_EVENT]),
  );
  const hooks = { PreToolUse: [{ type: "command", command: "cat >/dev/null" }] };
  await timeHook("A command hook", { "hooks/hooks.json": hooks }, 1, "a bare spawn", () =>
    exited("bash", ["--norc", "-c", "cat >/dev/null"]),
  );
  const kodine = {
    "package.json": { devDependencies: { "@kodine-ai/plugin": "*" } },
    "index.js": 'export default () => ({ "tool.execute.before": async () => {} })',
  };
  await timeHook("A Kodine hook", kodine, 200, "an empty async function", async () => {}, 200);
  await timeHook("No listener", { "commands/a.md": "A" }, 1000, "an empty async function", async () => {}, 1000);

  const plugins = fiftyPlugins(process.argv[2]);
  const { project } = await projectWith(plugins);
  const script = join(root, "start.mjs");
  writeFileSync(
    script,
    `import { createHost } from ${JSON.stringify(LIBRARY)};
const runtime = await (await createHost()).start();
process.exitCode = Number(runtime.plugins.length !== ${Object.keys(plugins).length});
await runtime.close();`,
  );
  await sleep(100);
  const node = (...args: string[]): [Work, number] => [() => exited(process.execPath, args, project, env), 1];
  const [library = 0, command = 0, bare = 0] = await compare(40, [
    node(script),
    node(resolve("dist/cli.js"), "emit", "tool.before"),
    node("-e", "0"),
  ]);
  report(`A process that starts ${Object.keys(plugins).length} plugins, by the library`, "node -e 0", [library, bare]);
  report("The same, by `plugport emit`", "node -e 0", [command, bare]);
} finally {
  rmSync(root, { recursive: true });
}
