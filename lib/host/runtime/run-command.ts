import { errorMessage, PlugportError } from "../../format/errors.ts";
import { didYouMean } from "../../format/suggest.ts";
import { quote } from "../../format/text.ts";
import type { Command, Services } from "./adapter.ts";
import { textOfParts } from "./parts.ts";
import type { Situation } from "./points.ts";
import { goesBy } from "./prompts.ts";
import type { Member } from "./registrations.ts";
import type { CommandResult } from "./types.ts";

export interface HeldCommand {
  member: Member;
  command: Command;
}

/** Commands come before skills, and of two namesakes the first counts. */
export function commandsOf(members: Member[]): HeldCommand[] {
  return (["commands", "skills"] as const).flatMap((kind) =>
    members.flatMap((member) => (member.activation[kind] ?? []).map((command) => ({ member, command }))),
  );
}

export function findCommand(all: HeldCommand[], typed: string): HeldCommand | undefined {
  return all.find(({ command: { prompt, aliases = [] } }) =>
    [prompt.name, ...aliases].some((name) =>
      goesBy({ plugin: prompt.plugin, name }, typed.trim().replace(/^[/:]/, "")),
    ),
  );
}

export function unknownCommand(all: HeldCommand[], typed: string): PlugportError {
  const names = all.map(({ command }) => command.prompt.name);
  const hint = didYouMean(typed, names, "See runtime.commands and runtime.skills.");
  return new PlugportError("unknown-command", `No running plugin has the command ${quote(typed)}.`, hint);
}

export async function runCommand(
  { emit, timeouts }: Services,
  { member, command }: HeldCommand,
  args: string,
  situation: Situation,
): Promise<CommandResult> {
  const { kind, prompt } = command;
  const parts = [{ type: "text", text: command.draft(args, situation) }];
  const before = await emit("command.before", { ...situation, name: prompt.name, arguments: args, parts });
  const said = { context: before.context, ...(before.halt !== undefined && { halt: before.halt }) };
  if (before.verdict === "block") return { status: "blocked", kind: "output", text: before.reason ?? "", ...said };
  try {
    const finish = (): Promise<string> => command.finish(textOfParts(before.payload.parts), args, situation);
    return { status: "ok", kind, text: await member.lifetime.within(timeouts.tool, finish), ...said };
  } catch (error) {
    return { status: "error", kind: "output", text: errorMessage(error), ...said };
  }
}
