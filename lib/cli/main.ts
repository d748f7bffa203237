#!/usr/bin/env node
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { DEFAULT_HOST, DEFAULT_PORT } from "../format/defaults.ts";
import { errorCode } from "../format/errors.ts";
import { FORMATS, TRUST_LEVELS } from "../format/model.ts";
import { printFailure } from "./print-failure.ts";
import { printJson } from "./terminal.ts";

const BAD_USAGE = 2;
const USAGE_HINT = "Add --help to see the usage.";
const SOURCES = `
A source is a folder, owner/repo, a clone URL, github:owner/repo[@ref], git+URL[@ref] or git-subdir+URL@ref:dir.
Of a folder in a git repository, only what is committed is read.`;
const EXAMPLE = `
Example:
  plugport serve                       start a registry, and leave it running
  plugport search guard
  plugport trust yes                   in your project's folder
  plugport install plugport/shell-guard --enable
  plugport emit tool.before --data '{"tool":"bash","args":{"command":"git push --force origin main"}}'`;

const program = new Command("plugport")
  .description("Find, pin and run plugins for coding agents.")
  .version(packageJson.version)
  .option("--json", "print the result as JSON")
  .option("--registry <url>", "the registry to talk to (default: PLUGPORT_REGISTRY, else your own)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError(USAGE_HINT)
  .addHelpText("after", EXAMPLE)
  .exitOverride();

/** Loads a command's code only when it is called, and hands it its arguments and then all options. */
function onDemand(load: () => Promise<(...inputs: never[]) => Promise<void> | void>): (this: Command) => Promise<void> {
  return async function (this: Command) {
    await Reflect.apply(await load(), undefined, [...this.processedArgs, this.optsWithGlobals()]);
  };
}

function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${lowest} to ${highest}.`);
  };
}

program
  .command("serve [source...]")
  .description("run a registry, and add these marketplaces to it")
  .option("--port <port>", "the port to listen on; 0 picks a free one", wholeNumber(0, 65_535), DEFAULT_PORT)
  .option("--host <host>", "the address to listen on", DEFAULT_HOST)
  .option("--data <dir>", "where to keep its data (default: registry/ in PLUGPORT_HOME)")
  .addHelpText("after", SOURCES)
  .action(onDemand(async () => (await import("./commands/serve.ts")).serve));

const marketplace = program.command("marketplace").description("manage what the registry lists");
marketplace
  .command("add <source>")
  .description("index a marketplace and list its plugins")
  .option("--name <name>", "list it under this name in place of its own")
  .addOption(new Option("--trust <level>", "the trust to grant it (default: community)").choices(TRUST_LEVELS))
  .addHelpText("after", SOURCES)
  .action(onDemand(async () => (await import("./commands/marketplace.ts")).add));
marketplace
  .command("list")
  .description("show the listed marketplaces")
  .action(onDemand(async () => (await import("./commands/marketplace.ts")).list));
marketplace
  .command("sync <name>")
  .description("pick up a marketplace's new commits")
  .action(onDemand(async () => (await import("./commands/marketplace.ts")).sync));
marketplace
  .command("remove <name>")
  .description("stop listing and serving a marketplace")
  .option("--free-name", "let another source take its name")
  .action(onDemand(async () => (await import("./commands/marketplace.ts")).remove));

program
  .command("validate")
  .description("check a marketplace, a plugin or a manifest, offline and without running any of it")
  .argument("[path]", "a folder or a file", ".")
  .option("--strict", "fail on warnings too")
  .option("--since <ref>", "fail if a plugin changed since this commit and its version did not")
  .option("--all", "list every repeat of a warning or finding")
  .option("--github", "print annotations for GitHub Actions (default: when running there)")
  .option("--no-github", "print no annotations")
  .action(onDemand(async () => (await import("./commands/validate.ts")).validate));
program
  .command("init")
  .description("start a marketplace with one plugin, or a plugin")
  .argument("[kind]", "marketplace, which is the default, or plugin")
  .argument("[folder]", "where to write it (default: here)")
  .option("--name <name>", "its name (default: the folder's)")
  .addOption(new Option("--format <format>", "the plugin's format").choices(FORMATS).default("claude"))
  .action(onDemand(async () => (await import("./commands/init.ts")).init));

program
  .command("search [words...]")
  .description("find plugins on the registry")
  .option("--page <number>", "which page of results to show", wholeNumber(1, 1_000_000), 1)
  .action(onDemand(async () => (await import("./commands/search.ts")).search));
program
  .command("trust")
  .description("let this project's plugins run, and approve its lockfile as it stands")
  .addArgument(new Argument("[answer]").choices(["yes", "no", "status"]).default("status"))
  .action(onDemand(async () => (await import("./commands/trust.ts")).trust));
program
  .command("install <spec...>")
  .alias("add")
  .description("install marketplace/name, or marketplace/name@1.2.0, into this project")
  .option("--enable", "also enable and approve what is installed")
  .action(onDemand(async () => (await import("./commands/install.ts")).install));
program
  .command("list")
  .description("show this project's plugins")
  .action(onDemand(async () => (await import("./commands/list.ts")).list));
program
  .command("show <id>")
  .description("check an installed plugin, and show all that it runs")
  .action(onDemand(async () => (await import("./commands/show.ts")).show));
program
  .command("enable <id>")
  .description("approve an installed plugin and let it run")
  .action(onDemand(async () => (await import("./commands/enable.ts")).enable));
program
  .command("disable <id>")
  .description("stop a plugin from running, and keep it installed")
  .action(onDemand(async () => (await import("./commands/disable.ts")).disable));
program
  .command("uninstall <id>")
  .description("take a plugin out of this project")
  .action(onDemand(async () => (await import("./commands/uninstall.ts")).uninstall));
program
  .command("emit <point>")
  .description("run the enabled plugins' hooks for tool.before, and print their verdict")
  .option("--data <json>", 'the payload, such as {"tool":"bash","args":{"command":"ls"}}', "{}")
  .action(onDemand(async () => (await import("./commands/emit.ts")).emit));

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    if (error.exitCode !== 0 && program.opts().json)
      printJson({ error: { code: "bad-usage", message: error.message.replace(/^error: /, ""), hint: USAGE_HINT } });
  } else {
    printFailure(error, program.opts());
    process.exitCode = 1;
  }
}
