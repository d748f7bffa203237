// A command's text, with its arguments and its inline shell. Claude Code's and Kodine's are written alike.
import { inlineShellIn } from "../../../format/plugin/inline-shell.ts";
import { shellWord, truncate } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Command, Placed, Services } from "../../runtime/adapter.ts";
import type { Situation } from "../../runtime/points.ts";
import type { LoadedPrompt } from "../../runtime/types.ts";
import { inBash, isInert, shellValues } from "./shell-text.ts";

export interface Template {
  text: string;
  /** Fills in the plugin's variables, for the model and for a shell. */
  inText: (text: string) => string;
  inShell: (command: string) => string;
  variables: Record<string, string>;
}

/** The first choice is a program for awk or perl, whose `$1` is its own. */
const PLACEHOLDER =
  /\b(?:awk|perl) [^'\n]{0,80}'[^'\n]{0,1000}'|\$ARGUMENTS(?:\[(\d+)\])?(?!\w)|\$\{ARGUMENTS\}|\$(\d)(?![\w]|[.,]\d)/g;
/** A quote counts around a whole word or an option's value, so that "don't" is a word like any other. */
const WORD = /([\w-]+=)?(?:"((?:\\[^]|[^"\\])*)"|'([^']*)')(?!\S)|\S+/g;

export function templateCommand(
  services: Services,
  placed: Placed,
  prompt: LoadedPrompt,
  templateFor: (situation: Situation) => Template,
): Command {
  return {
    prompt,
    kind: "prompt",
    draft(args, situation) {
      const template = templateFor(situation);
      const { text } = template;
      const { fill, isUsed } = argumentsFor(text, args);
      let [draft, from] = ["", 0];
      for (const { written, at } of inlineShellIn(text).toSorted((a, b) => a.at - b.at)) {
        if (at < from) continue;
        draft += fill(template.inText(text.slice(from, at)), (words, whole) => whole ?? words.join(" ")) + written;
        from = at + written.length;
      }
      draft += fill(template.inText(text.slice(from)), (words, whole) => whole ?? words.join(" "));
      return isUsed || args.trim() === "" ? draft : `${draft.trimEnd()}\n\nARGUMENTS: ${args}`;
    },
    async finish(draft, args, situation) {
      const template = templateFor(situation);
      // Only what the plugin's own text holds is run, whatever the arguments or a hook have brought.
      const own = new Set(inlineShellIn(template.text).map(({ written }) => written));
      let [text, from] = ["", 0];
      for (const { written, command, at } of inlineShellIn(draft).toSorted((a, b) => a.at - b.at)) {
        if (at < from || !own.has(written)) continue;
        text += draft.slice(from, at) + (await runInline(services, placed, template, command, args, situation));
        from = at + written.length;
      }
      return text + draft.slice(from);
    },
  };
}

/** `$1` is the first argument, unless the text also has a `$0`. A number with no argument stays, as in a price. */
function argumentsFor(
  text: string,
  args: string,
): { isUsed: boolean; fill: (part: string, show: (words: string[], whole?: string) => string) => string } {
  const words = Array.from(args.matchAll(WORD), ([word, option = "", double, single]) =>
    (double ?? single) === undefined ? word : option + (double?.replaceAll(/\\(["\\])/g, "$1") ?? single),
  );
  const found = Array.from(text.matchAll(PLACEHOLDER)).filter(([written]) => written.startsWith("$"));
  const first = found.some(([, , digit]) => digit === "0") ? 0 : 1;
  return {
    isUsed: found.some(([, , digit]) => digit === undefined || words[Number(digit) - first] !== undefined),
    fill: (part, show) =>
      part.replaceAll(PLACEHOLDER, (written, index?: string, digit?: string) => {
        if (!written.startsWith("$")) return written;
        if (index === undefined && digit === undefined) return show(words, args);
        const word = words[Number(index ?? Number(digit) - first)];
        return word !== undefined ? show([word]) : digit === undefined ? "" : written;
      }),
  };
}

/** It passes the guards like any other shell command. */
async function runInline(
  { authorize, emit, project, timeouts }: Services,
  { lifetime }: Placed,
  template: Template,
  written: string,
  args: string,
  situation: Situation,
): Promise<string> {
  const { fill } = argumentsFor(template.text, args);
  const values = shellValues();
  const command = values.finish(fill(template.inShell(written), (words) => words.map(values.place).join(" ")));
  const shown = fill(template.inText(written), (words) =>
    words.map((word) => (isInert(word) ? word : shellWord(word))).join(" "),
  );
  async function allowed(line: string): Promise<string> {
    const { verdict, reason, payload } = await authorize({ ...situation, tool: "bash", args: { command: line } });
    if (verdict === "allow") return String(payload.args.command);
    throw new Error(`Its command \`${shown}\` is not allowed: ${reason}`);
  }
  // Guards read the form with the values in it, which is not safe to run. One that rewrites it must rewrite the other.
  const rewritten = await allowed(shown);
  const script = rewritten === shown ? command : command === shown ? rewritten : await allowed(command);
  if (rewritten !== shown && script === command)
    throw new Error(`A hook rewrites its command \`${shown}\` for what an argument holds, so it is not run.`);
  const cwd = situation.cwd || project;
  const { env } = (await emit("shell.env", { ...situation, cwd })).payload;
  const { processes } = lifetime;
  const child = processes.start({
    ...inBash(script),
    cwd,
    env: { ...sharedEnvironment(), ...env, ...template.variables, ...values.variables },
  });
  child.stdin?.end();
  const { status, stdout, stderr } = await processes.finish(child, (work) => lifetime.within(timeouts.tool, work));
  if (status === 0) return stdout.toString().trimEnd();
  throw new Error(`Its command \`${shown}\` exited with ${status}: ${truncate(stderr.toString().trim(), 2000)}`);
}
