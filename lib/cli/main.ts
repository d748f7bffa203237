import { Command, CommanderError } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { errorCode } from "../format/errors.ts";
import { addAccountCommands } from "./account-commands.ts";
import { addPluginCommands } from "./plugin-commands.ts";
import { printFailure } from "./print-failure.ts";
import { addRegistryCommands } from "./registry-commands.ts";
import { printJson } from "./terminal.ts";

const BAD_USAGE = 2;
const USAGE_HINT = "Add --help to see the usage.";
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
  .configureHelp({
    showGlobalOptions: true,
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
  })
  .showHelpAfterError(USAGE_HINT)
  .addHelpText("after", EXAMPLE)
  .exitOverride();

addRegistryCommands(program);
addPluginCommands(program);
addAccountCommands(program);

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    if (error.exitCode !== 0 && program.opts().json)
      printJson({ error: { code: "bad-usage", message: error.message.replace(/^error: /, ""), hint: USAGE_HINT } });
  } else {
    printFailure(error, program.opts());
    process.exitCode = 1;
  }
});
