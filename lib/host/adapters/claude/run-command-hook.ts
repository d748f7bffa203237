import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { argumentsOf, environmentOf } from "../../../format/plugin/command-line.ts";
import { decodeText } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Launch } from "../../runtime/processes.ts";
import { inBash } from "../common/shell-text.ts";
import type { Firing } from "./firing.ts";
import type { Answer } from "./hook-reply.ts";
import { expandVariables, makeDataFolder, placeVariables, variablesOf } from "./variables.ts";

export async function runCommandHook(firing: Firing, seconds: number): Promise<Answer> {
  const { lifetime } = firing.placed;
  makeDataFolder(firing.places);
  const child = lifetime.processes.start(launchOf(firing));
  child.stdin?.end(JSON.stringify(firing.input));
  const exit = await lifetime.processes.finish(child, (work) => lifetime.within(seconds, work));
  const answer = { status: exit.status, stdout: decodeText(exit.stdout), stderr: decodeText(exit.stderr) };
  const missing = answer.status === 2 && missingScript(firing, answer.stderr);
  if (missing) throw new Error(`its script ${missing} is missing`);
  return answer;
}

function launchOf({ action, places, input: { cwd, session_id }, bin, environmentFile }: Firing): Launch {
  const command = action.get("command").text;
  if (command === null) throw new Error('it has no "command"');
  const expand = (text: string): string => expandVariables(text, places);
  const env = sharedEnvironment();
  if (bin) env.PATH = [bin, env.PATH].filter(Boolean).join(delimiter);
  for (const [name, value] of Object.entries(environmentOf(action))) env[name] = expand(value);
  Object.assign(env, variablesOf(places), { CLAUDE_ENV_FILE: environmentFile?.path(session_id) });
  if (action.get("args").exists) return { cwd, env, program: expand(command), args: argumentsOf(action).map(expand) };
  const shell = action.get("shell").text?.toLowerCase() ?? "bash";
  if (/powershell|pwsh|cmd/.test(shell)) throw new Error(`it is written for ${shell}, which this host does not run`);
  const script = placeVariables(command, places);
  return {
    cwd,
    env,
    ...(/^(.*\/)?(sh|zsh|dash|ksh)$/.test(shell) ? { program: shell, args: ["-c", script] } : inBash(script)),
  };
}

/** An interpreter that cannot find its script also exits with 2, and that is a broken hook, not a denial. */
function missingScript({ action, places: { root } }: Firing, stderr: string): string | undefined {
  const written = [action.get("command").text, ...argumentsOf(action)].join(" ");
  const paths = Array.from(written.matchAll(/PLUGIN_ROOT\}?["']?\/([^\s"';|&)]+)/g), ([, path = ""]) => path);
  return paths.find((path) => stderr.includes(path) && !existsSync(join(root, path)));
}
