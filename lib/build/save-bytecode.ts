// Runs the usual commands once, and saves the bytecode of all that they called. Saving every function's would double
// the time that each command takes to load it.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { bytecodeName, COMMANDS, compileCommands } from "../cli/bytecode.ts";

const outdir = resolve(process.argv[2] ?? "");
const marketplace = resolve("marketplace");
const USUAL = [
  ["validate", marketplace],
  ["trust", "yes"],
  [
    "install",
    "--enable",
    ...["git-workflow", "shell-guard", "generated-guard"].map((name) => join(marketplace, "plugins", name)),
  ],
  ["sync"],
  ["list"],
  ["emit", "tool.before"],
];

const file = join(outdir, COMMANDS);
const script = compileCommands(readFileSync(file, "utf8"), file);
const project = mkdtempSync(join(tmpdir(), "plugport-build-"));
writeFileSync(join(project, "plugport.json"), "{}");
process.chdir(project);
// Kodine and SuperQode plugins of whoever builds must not run.
Object.assign(process.env, { HOME: project, XDG_CONFIG_HOME: project, PLUGPORT_HOME: join(project, "home") });
for (const args of USUAL) {
  process.argv = [process.execPath, file, ...args];
  script.runInThisContext()(createRequire(file), file, outdir);
  await once(process, "beforeExit");
}
writeFileSync(join(outdir, bytecodeName()), script.createCachedData());
rmSync(project, { recursive: true });
// A command that failed here has only left less bytecode.
process.exitCode = 0;
