import { Command } from "commander";
import { errorMessage, PlugportError } from "../../../format/errors.ts";
import type { PluginAction } from "./types.ts";

/** An action's payload from the words of a command line, as its own `command` reads them. */
export async function payloadOf(name: string, { command: own }: PluginAction, words: string[]): Promise<unknown> {
  const command = new Command(name)
    .helpOption(false)
    .allowExcessArguments()
    .allowUnknownOption(!own?.configure)
    .exitOverride()
    .configureOutput({ writeErr() {} });
  own?.configure?.(command);
  try {
    command.parse(words, { from: "user" });
    const input = { args: command.args, opts: command.opts() };
    return own?.mapInput ? await own.mapInput(input) : { ...input.opts, args: input.args };
  } catch (error) {
    throw new PlugportError(
      "invalid-payload",
      `${errorMessage(error).replace(/^error: /, "")}.`,
      `Its usage is: ${name} ${command.usage()}`,
    );
  }
}
