// Does the usual work once in the given project, and saves the bytecode of all that it called. Saving every function's
// would double the time that it takes to load. The library's run starts what the command line's has installed.
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bytecodeOf, compileBundle, runBundle } from "./load-bundle.ts";

const [outdir, project = "", use] = [
  resolve(process.argv[2] ?? ""),
  process.argv[3],
  process.argv[4] === "cli" ? "cli" : "library",
] as const;
const marketplace = resolve("marketplace");
const pluginAt = (path: string): string => join(marketplace, "plugins", path);

process.chdir(project);
// Kodine and SuperQode plugins of whoever builds must not run.
Object.assign(process.env, { HOME: project, XDG_CONFIG_HOME: project, PLUGPORT_HOME: join(project, "home") });
// `emit` ends its process.
Object.assign(process, { exit() {} });
rmSync(bytecodeOf(outdir, use), { force: true });
const script = compileBundle(outdir, use);
await (use === "cli" ? runCommands() : startRuntime());
writeFileSync(bytecodeOf(outdir, use), script.createCachedData());
// A command that failed here has only left less bytecode.
process.exitCode = 0;

async function runCommands(): Promise<void> {
  async function run(...args: string[]): Promise<void> {
    process.argv = [process.execPath, "plugport", ...args];
    runBundle(outdir, script).cli();
    await once(process, "beforeExit");
  }
  writeFileSync("plugport.json", "{}");
  await run("validate", marketplace);
  await run("trust", "yes");
  await run("install", "--enable", ...["git-workflow", "shell-guard", "generated-guard"].map(pluginAt));
  const files = ["commands/commit.md", "skills/recover-work/SKILL.md"].map((path) => ({
    path,
    content: readFileSync(pluginAt(`git-workflow/${path}`)),
  }));
  const host = await runBundle(outdir, script)
    .host()
    .createHost({ sources: [{ prefix: "build:", resolve: String, fetch: () => files }] });
  await host.install(["build:stored"], { enable: true });
  await run("sync");
  await run("list");
  // A start keeps nothing of files that have only just been written.
  await sleep(100);
  await run("emit", "tool.before");
  for (const name of ["git-workflow", "shell-guard", "generated-guard"]) await host.uninstall(name);
  await run("emit", "tool.before");
}

async function startRuntime(): Promise<void> {
  const runtime = await (await runBundle(outdir, script).host().createHost()).start();
  await runtime.emit("tool.before");
  await runtime.close();
}
