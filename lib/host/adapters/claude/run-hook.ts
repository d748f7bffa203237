import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { argumentsOf, environmentOf } from "../../../format/plugin/command-line.ts";
import type { Hook } from "../../../format/plugin/hooks.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Reply } from "../../runtime/dispatch.ts";
import type { Command, Exit, Processes } from "../../runtime/processes.ts";
import type { ToolCall } from "../../runtime/types.ts";
import { readReply } from "./hook-reply.ts";
import { matchesTool, meetsCondition } from "./matcher.ts";
import { inHookWords } from "./tool-names.ts";
import { expandVariables, placeVariables, variablesOf, type Places } from "./variables.ts";

const DEFAULT_SECONDS = 600;
const NO_OPINION: Reply = { verdict: "continue" };

/** Runs one PreToolUse hook, if it matches. Throws when the hook fails, as opposed to saying no. */
export async function runHook(hook: Hook, call: ToolCall, places: Places, processes: Processes): Promise<Reply> {
  const hookCall = inHookWords(call.tool ?? "", call.args ?? {});
  if (!matchesTool(hook.matcher, hookCall) || !meetsCondition(hook.action.get("if").text, hookCall)) return NO_OPINION;
  const cwd = call.cwd || places.project;
  const input = JSON.stringify({
    hook_event_name: "PreToolUse",
    session_id: call.sessionId ?? "",
    transcript_path: "",
    permission_mode: "default",
    cwd,
    tool_name: hookCall.tool,
    tool_input: hookCall.input,
    tool_use_id: call.callId ?? "",
  });
  const command = { ...commandOf(hook, places), cwd, input };
  mkdirSync(places.data, { recursive: true, mode: 0o700 });
  const running = processes.run(command);
  if (hook.action.get("async").value === true || hook.action.get("asyncRewake").value === true) {
    // By its own declaration it has no say in this call.
    running.catch(() => {});
    return NO_OPINION;
  }
  const exit = await running;
  const missing = exit.status === 2 && missingScript(hook, exit, places);
  if (missing) throw new Error(`its script ${missing} is missing`);
  const reply = readReply(exit);
  return { ...reply, args: reply.args && hookCall.toArgs(reply.args) };
}

function commandOf({ type, action }: Hook, places: Places): Omit<Command, "cwd" | "input"> {
  const command = action.get("command").text;
  if (type !== "command") throw new Error(`it is of type ${type}, and this host runs only command hooks`);
  if (command === null) throw new Error('it has no "command"');
  const expand = (text: string): string => expandVariables(text, places);
  const own = Object.entries(environmentOf(action)).map(([name, value]) => [name, expand(value)]);
  const timeout = Number(action.get("timeout").value);
  const settings = {
    env: { ...sharedEnvironment(), ...Object.fromEntries(own), ...variablesOf(places) },
    seconds: timeout > 0 ? timeout : DEFAULT_SECONDS,
  };
  if (action.get("args").exists)
    return { ...settings, program: expand(command), args: argumentsOf(action).map(expand) };
  // Without --norc, bash reads ~/.bashrc when its input is a socket, as a child's input is in Node.
  return { ...settings, program: "bash", args: ["--norc", "-c", placeVariables(command, places)] };
}

/** An interpreter that cannot find its script also exits with 2, and that is a broken hook, not a denial. */
function missingScript({ action }: Hook, { stderr }: Exit, { root }: Places): string | undefined {
  const written = [action.get("command").text, ...argumentsOf(action)].join(" ");
  const paths = Array.from(written.matchAll(/PLUGIN_ROOT\}?["']?\/([^\s"';|&)]+)/g), ([, path = ""]) => path);
  return paths.find((path) => stderr.includes(path) && !existsSync(join(root, path)));
}
