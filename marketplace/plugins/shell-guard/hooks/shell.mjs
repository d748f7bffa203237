import { basename } from "node:path";

/**
 * A subshell's brackets are commands too, named "(" and ")".
 * @typedef {{ program: string, args: string[], inputs: string[], outputs: string[], pipedFrom: string[] }} Command
 */

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*(["']?)(\w+)\1(.*)\n(?:.*\n)*?[ \t]*\2(?=\n|$)/g;
const TOKEN =
  /(?<comment>#.*)|(?<redirect>\d*(?:&?>>?&?|<+(?!\()))|(?<operator>\|\||&&|[|;&\n()])|(?<word>(?:[$<]\([^()]*\)|'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|[^\s|;&()<>'"\\])+)/g;
const SUBSTITUTION = /[$<]\(([^()]*)\)|`([^`]*)`/g;
/** These run the command that follows them. */
const WRAPPERS = new Set(
  "sudo doas env command exec nohup nice time timeout xargs if then else elif do while until ! {".split(" "),
);
const OPTION_WITH_VALUE = /^-[ug]$/;

export const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh"]);

/**
 * Splits a command line into simple commands, so that `echo "rm -rf /"` is not taken for `rm`.
 * @param {string} line
 * @returns {Command[]}
 */
export function parseCommands(line) {
  /** @type {Command[]} */
  const commands = [];
  let current = emptyCommand();
  let redirect = "";
  for (const { groups = {} } of `${line.replaceAll("\\\n", "").replaceAll(HERE_DOCUMENT, "$3")}\n`.matchAll(TOKEN)) {
    const { operator, word } = groups;
    if (groups.redirect) redirect = groups.redirect;
    else if (operator) {
      const [program = "", ...args] = withoutWrappers(current.args);
      const command = { ...current, program: basename(program), args };
      if (program) commands.push(command, ...nestedIn(command));
      if (operator === "(" || operator === ")") commands.push({ ...emptyCommand(), program: operator });
      current = { ...emptyCommand(), pipedFrom: operator === "|" ? [...current.pipedFrom, command.program] : [] };
    } else if (word) {
      for (const [, dollar, backtick] of word.replaceAll(/'[^']*'/g, "").matchAll(SUBSTITUTION)) {
        commands.push(...parseCommands(dollar ?? backtick ?? ""));
      }
      if (redirect === "") current.args.push(unquote(word));
      else if (redirect === "<") current.inputs.push(unquote(word));
      else if (/^[\d&]*>$/.test(redirect)) current.outputs.push(unquote(word));
      redirect = "";
    }
  }
  return commands;
}

/** @returns {Command} */
function emptyCommand() {
  return { program: "", args: [], inputs: [], outputs: [], pipedFrom: [] };
}

/**
 * @param {Command} command
 * @returns {Command[]}
 */
function nestedIn({ program, args }) {
  if (program === "eval") return parseCommands(args.join(" "));
  const flag = args.findIndex((arg) => /^-\w*c$/.test(arg));
  return SHELLS.has(program) && flag >= 0 ? parseCommands(args[flag + 1] ?? "") : [];
}

/**
 * @param {string[]} words
 * @returns {string[]}
 */
function withoutWrappers(words) {
  const start = words.findIndex(
    (word, at) =>
      !WRAPPERS.has(word) && !/^(\w+=|-|\d+[smh]?$)/.test(word) && !OPTION_WITH_VALUE.test(words[at - 1] ?? ""),
  );
  return start < 0 ? [] : words.slice(start);
}

/**
 * @param {string} word
 * @returns {string}
 */
function unquote(word) {
  return word.replaceAll(/'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])/g, "$1$2$3");
}
