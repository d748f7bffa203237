import { InvalidArgumentError, Option, type Command } from "commander";
import { DEFAULT_HOST, DEFAULT_PORT } from "../format/defaults.ts";
import { FORMATS, TRUST_LEVELS } from "../format/model.ts";
import { AUDIENCES } from "../format/reports.ts";
import { examplesOf } from "./examples.ts";
import { onDemand, requireOneOf } from "./on-demand.ts";

const SOURCES = `
A source is a folder, owner/repo, a clone URL, github:owner/repo[@ref], git+URL[@ref] or git-subdir+URL@ref:dir.
Of a folder in a git repository, only what is committed is read.`;

export function addRegistryCommands(program: Command): void {
  program.commandsGroup("Publishing and serving:");
  program
    .command("serve [source...]")
    .description("run a registry, and add these marketplaces to it")
    .addHelpText("after", examplesOf("serve", "serve owner/repo --port 8080"))
    .option("--port <port>", "the port to listen on; 0 picks a free one", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--host <host>", "the address to listen on", DEFAULT_HOST)
    .option("--data <dir>", "where to keep its data (default: registry/ in PLUGPORT_HOME)")
    .addHelpText("after", SOURCES)
    .action(onDemand(async () => (await import("./commands/serve.ts")).serve));

  const marketplace = program
    .command("marketplace")
    .description("manage what the registry lists")
    .addHelpText(
      "after",
      examplesOf("marketplace add owner/repo", "marketplace verify acme", "marketplace discover --org acme"),
    );
  marketplace
    .command("add <source>")
    .description("index a marketplace and list its plugins")
    .option("--name <name>", "list it under this name in place of its own")
    .addOption(new Option("--trust <level>", "the trust to grant it (default: community)").choices(TRUST_LEVELS))
    .option("--dry-run", "only report what would be listed")
    .option("-y, --yes", "do not show a publisher the report and ask first")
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
    .command("verify <name>")
    .description("prove that you control its repository, and take its listing over")
    .action(onDemand(async () => (await import("./commands/marketplace.ts")).verify));
  marketplace
    .command("set <name>")
    .description("as the operator, change its trust, or who sees what took credentials")
    .addOption(new Option("--trust <level>", "auto leaves it to proof").choices([...TRUST_LEVELS, "auto"]))
    .addOption(new Option("--audience <who>", "auto leaves it to the registry's mode").choices([...AUDIENCES, "auto"]))
    .hook("preAction", requireOneOf("trust", "audience"))
    .action(onDemand(async () => (await import("./commands/marketplace.ts")).set));
  marketplace
    .command("discover")
    .description("as the operator, find marketplaces on GitHub and add each")
    .addOption(new Option("--org <name>", "in an organisation's or a user's repositories").conflicts("search"))
    .option("--search [words]", "by code search, narrowed by any words or qualifiers")
    .hook("preAction", requireOneOf("org", "search"))
    .action(onDemand(async () => (await import("./commands/discover.ts")).discover));
  marketplace
    .command("remove <name>")
    .description("stop listing and serving a marketplace")
    .option("--free-name", "let another source take its name")
    .action(onDemand(async () => (await import("./commands/marketplace.ts")).remove));

  program
    .command("validate")
    .description("check a marketplace, a plugin or a manifest, offline and without running any of it")
    .addHelpText("after", examplesOf("validate", "validate --strict --since origin/main"))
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
    .addHelpText("after", examplesOf("init", "init plugin my-plugin --format kodine"))
    .argument("[kind]", "marketplace, which is the default, or plugin")
    .argument("[folder]", "where to write it (default: here)")
    .option("--name <name>", "its name (default: the folder's)")
    .addOption(new Option("--format <format>", "the plugin's format").choices(FORMATS).default("claude"))
    .action(onDemand(async () => (await import("./commands/init.ts")).init));

  program.commandsGroup("Finding and installing:");
  program
    .command("search [words...]")
    .description("find plugins on the registry")
    .addHelpText("after", examplesOf("search code review"))
    .option("--page <number>", "which page of results to show", wholeNumber(1, 1_000_000), 1)
    .action(onDemand(async () => (await import("./commands/search.ts")).search));
}

function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${lowest} to ${highest}.`);
  };
}
