import { Option, type Command } from "commander";
import { ROLES } from "../format/accounts.ts";
import type { WithdrawalKind } from "../format/withdrawn.ts";
import { examplesOf } from "./examples.ts";
import { onDemand, requireOneOf } from "./on-demand.ts";

export function addAccountCommands(program: Command): void {
  const command = (usage: string, description: string, ...examples: string[]): Command =>
    program
      .command(usage)
      .description(description)
      .addHelpText("after", examplesOf(...examples));
  const withdrawal = (name: WithdrawalKind, subject: string, description: string, ...examples: string[]): Command =>
    command(`${name} <${subject}>`, description, ...examples)
      .option("--reason <text>", "why; its users will read it")
      .addOption(new Option("--undo", "take it back").conflicts("reason"))
      .hook("preAction", requireOneOf("reason", "undo"))
      .action(onDemand(async () => (await import("./commands/withdraw.ts")).withdrawal(name)));

  program.commandsGroup("Accounts and withdrawal:");
  command(
    "login",
    "keep a token for a registry, typed in or read from a pipe",
    "login --registry https://plugins.example.com",
  ).action(onDemand(async () => (await import("./commands/login.ts")).login));
  command("logout", "forget the token that login kept", "logout").action(
    onDemand(async () => (await import("./commands/login.ts")).logout),
  );
  command("whoami", "show whom the registry takes you for", "whoami").action(
    onDemand(async () => (await import("./commands/login.ts")).whoami),
  );
  command("invite [note]", "as the operator, get a link that makes one account", 'invite "the platform team"')
    .addOption(new Option("--role <role>", "what the account may do").choices(ROLES).default("member"))
    .action(onDemand(async () => (await import("./commands/invite.ts")).invite));
  withdrawal("deprecate", "id", "warn whoever installs a plugin", 'deprecate acme/review --reason "Use acme/review2"');
  withdrawal(
    "delist",
    "id",
    "take a plugin out of search, and leave it no current release",
    'delist acme/review --reason "Retired"',
  );
  withdrawal(
    "yank",
    "id@version",
    "keep a release from being chosen; a lockfile still gets it",
    'yank acme/review@1.2.0 --reason "Breaks on macOS"',
    "yank acme/review@1.2.0 --undo",
  );
  withdrawal(
    "revoke",
    "id@version",
    "stop serving a release's files, and have hosts refuse them",
    'revoke acme/review@1.2.0 --reason "Leaks tokens"',
    'revoke acme/review@1.2.0 --everywhere --reason "Malware"',
  ).option("--everywhere", "as the operator, for every plugin that has the same files; a digest may stand for the id");
}
