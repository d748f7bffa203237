import { Argument, InvalidArgumentError, Option, type Command } from "commander";
import { examplesOf } from "./examples.ts";
import { onDemand } from "./on-demand.ts";

const YES = ["-y, --yes", "agree to every change in what runs"] as const;

export function addPluginCommands(program: Command): void {
  function command(usage: string, description: string, examples: string[]): Command {
    return program
      .command(usage)
      .description(description)
      .addHelpText("after", examplesOf(...examples));
  }
  const scope = (otherwise = "wherever the plugin is, the project first"): Option =>
    new Option("--scope <scope>", `this project's plugins, or yours in every project (default: ${otherwise})`).choices([
      "project",
      "user",
    ]);
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  const set = (): Option => new Option("--set <key=value>", "give a setting; may be repeated").argParser(repeated);

  command("trust", "let this project's plugins run, and approve its lockfile as it stands", ["trust yes"])
    .addArgument(new Argument("[answer]").choices(["yes", "no", "status"]).default("status"))
    .action(onDemand(async () => (await import("./commands/trust.ts")).trust));
  command("install <spec...>", "install plugins from a registry, git, npm or a folder, with what they need", [
    "install acme/git-helpers acme/review@1.2.0 --enable",
    "install github:owner/repo@v1.0.0",
    "install git+https://example.com/repo.git@main",
    "install git-subdir+https://example.com/repo.git@main:plugins/review",
    "install npm:@acme/weather@1.2.3 --scope user",
    "install ./my-plugin",
  ])
    .alias("add")
    .option("--enable", "also enable and approve what is installed")
    .addOption(set())
    .addOption(scope("project"))
    .option(...YES)
    .action(onDemand(async () => (await import("./commands/install.ts")).install));
  command("sync", "bring this machine in line with plugport.json and plugport.lock, and repair it", [
    "sync",
    "sync --frozen --offline",
  ])
    .option("--frozen", "change neither file, and fail if they disagree")
    .option("--offline", "use only the store")
    .addOption(scope("both"))
    .option(...YES)
    .action(onDemand(async () => (await import("./commands/sync.ts")).sync));
  command("update [id]", "move plugins to their current releases, and read linked folders again", [
    "update",
    "update review --latest --yes",
  ])
    .option("--latest", "also move what was asked for by version")
    .addOption(scope())
    .option(...YES)
    .action(onDemand(async () => (await import("./commands/update.ts")).update));
  command("diff [id]", "show what a pulled lockfile, or else an update, would change", ["diff", "diff review@2.0.0"])
    .addOption(scope())
    .action(onDemand(async () => (await import("./commands/diff.ts")).diff));
  command("rollback <id>", "go back to the release before, with no network", ["rollback review"])
    .addOption(scope())
    .option(...YES)
    .action(onDemand(async () => (await import("./commands/rollback.ts")).rollback));
  command("uninstall <id>", "take a plugin out, with what only it needed", ["uninstall review"])
    .alias("remove")
    .addOption(scope())
    .action(onDemand(async () => (await import("./commands/uninstall.ts")).uninstall));

  program.commandsGroup("Using what is installed:");
  command("list", "show this project's plugins", ["list --all --json"])
    .alias("ls")
    .option("--all", "show your user scope's too")
    .addOption(scope("project"))
    .action(onDemand(async () => (await import("./commands/list.ts")).list));
  command("show <id>", "check an installed plugin, and show all that it runs", ["show review"])
    .addOption(scope())
    .action(onDemand(async () => (await import("./commands/show.ts")).show));
  command("enable <id> [component...]", "approve a plugin and let it run, or switch components on", [
    "enable review",
    "enable weather --set units=metric",
    "enable review skill:security --only",
  ])
    .option("--only", "switch off the other components of the same kind")
    .addOption(set())
    .addOption(scope())
    .option(...YES)
    .action(onDemand(async () => (await import("./commands/enable.ts")).enable));
  command("disable <id> [component...]", "stop a plugin, or only these components, and keep it installed", [
    "disable review",
    "disable review skill:style hook:Stop",
  ])
    .addOption(scope())
    .action(onDemand(async () => (await import("./commands/disable.ts")).disable));
  command("config <id> [key=value...]", "show or change a plugin's settings", [
    "config weather",
    "config weather units=metric",
    "config weather api_key      asks for the value, or reads it from a pipe",
  ])
    .option("--unset <key>", "take a value away; may be repeated", repeated)
    .addOption(scope())
    .action(onDemand(async () => (await import("./commands/config.ts")).config));
  const data = (what: string): Option =>
    new Option("--data <json>", `${what}, or - to read it from a pipe`).default("{}", "{}");
  const timeout = (): Option =>
    new Option("--timeout <seconds>", "the limit for one JavaScript or Python hook, and for one tool").argParser(
      seconds,
    );
  command("run <id> <name> [word...]", "call a plugin's tool, action, command or skill, under the guards", [
    `run project-notes add --data '{"text":"Deploys go out on Tuesdays"}'`,
    "run git-workflow commit fix the parser",
  ])
    .addOption(data("its arguments"))
    .addOption(timeout())
    .action(onDemand(async () => (await import("./commands/run.ts")).run));
  command("emit <point>", "run the enabled plugins' hooks for one point, and print what they made of it", [
    `emit tool.before --data '{"tool":"bash","args":{"command":"ls"}}'`,
    "emit system.compose",
    `emit session.idle --data '{"sessionID":"one"}'`,
  ])
    .addOption(data("the payload"))
    .addOption(
      new Option("--mode <mode>", "how to run a point of your own").choices([
        "observe",
        "change",
        "block",
        "resolve",
        "notify",
      ]),
    )
    .addOption(timeout())
    .action(onDemand(async () => (await import("./commands/emit.ts")).emit));
  command("mcp", "serve the enabled plugins' tools and prompts to an MCP client, on standard input and output", [
    "mcp      as the command of a server, such as: claude mcp add plugport -- plugport mcp",
  ])
    .addOption(timeout())
    .action(onDemand(async () => (await import("./commands/mcp.ts")).mcp));
  command("doctor [path]", "check manifests, files, programs and settings, and say how to mend each", [
    "doctor",
    "doctor ./my-plugin",
  ])
    .option("--runtime", "also start the enabled plugins, and report those that fail")
    .action(onDemand(async () => (await import("./commands/doctor.ts")).doctor));
  command("audit", "ask the registries whether a locked release is revoked, and check the policy", [
    "audit",
    "audit --json",
  ]).action(onDemand(async () => (await import("./commands/audit.ts")).audit));
  command("export <dir>", "write the locked plugins as a marketplace for Claude Code, Codex and Copilot CLI", [
    "export ./vendor/plugins",
    "export /media/stick/plugins --name acme --offline",
  ])
    .option("--name <name>", "the marketplace's name (default: the earlier export's, else the project folder's)")
    .option("--offline", "use only the store")
    .addOption(scope("project"))
    .action(onDemand(async () => (await import("./commands/export.ts")).exportTo));
  command("gc", "remove from the store what no project, rollback or running host uses", ["gc --dry-run"])
    .option("--dry-run", "only list it")
    .action(onDemand(async () => (await import("./commands/gc.ts")).gc));
}

function seconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0.");
}
