// Puts values into a shell command so that each stays text, however the command quotes the place where it goes.
import { quote } from "../../../format/text.ts";
import type { Launch } from "../../runtime/processes.ts";

/** Means the same to a shell, and to any language in a here-document, however it is quoted. */
const INERT = /^[\p{L}\p{N}_@+./-]+$/u;
/** Cannot end a string in any language. */
const MILD = /^[\p{L}\p{N}_@+./ ,:=~-]*$/u;
/** Where bash expects a number, it runs what stands in a subscript, however that came there. */
const ARITHMETIC = /\(\(|\$\[|\s-(eq|ne|[lg][te])\s|\blet\s|\s-i\s/;
const TOKEN = /\$\{(\w+)\}|<<<|<<-?[ \t]*(?:(['"])|\\?)([A-Za-z_][\w-]*)\2|\$'(?:\\[^]|[^'\\])*'|\$\(|[^]/;

export function isInert(text: string): boolean {
  return INERT.test(text);
}

/** Without --norc, bash reads ~/.bashrc when its input is a socket, as a child's input is in Node. */
export function inBash(command: string): Pick<Launch, "program" | "args"> {
  return { program: "bash", args: ["--norc", "-c", command] };
}

/** Collects the values of one command. `place` gives the text that stands for a value, and `finish` makes it safe. */
export function shellValues(): {
  place: (value: string) => string;
  finish: (command: string) => string;
  variables: Record<string, string>;
} {
  const variables: Record<string, string> = {};
  let count = 0;
  return {
    variables,
    place(value) {
      if (isInert(value)) return value;
      variables[`PLUGPORT_VALUE_${++count}`] = value;
      return `\${PLUGPORT_VALUE_${count}}`;
    },
    finish(command) {
      const risky =
        ARITHMETIC.test(command) && Object.values(variables).find((value) => /\w\[/.test(value) && /[$`]/.test(value));
      if (risky) throw new Error(`${quote(risky)} could run as a command, since this one computes with its values.`);
      return quoteVariables(command, (name) => (Object.hasOwn(variables, name) ? variables[name] : undefined));
    },
  };
}

/**
 * Requotes each `${NAME}` that is ours, so that the shell reads its value from the environment as one word. Pasting
 * the value in would split it at spaces, and run whatever it spells. `valueOf` is undefined for a name that is not
 * ours, and null for a value that must never be pasted.
 */
export function quoteVariables(command: string, valueOf: (name: string) => string | null | undefined): string {
  // What would close each quote, bracket or comment that is open here.
  const open: string[] = [];
  const documents: RegExpExecArray[] = [];
  const tokens = new RegExp(TOKEN, "y");
  let [result, escaped] = ["", false];
  for (let match = tokens.exec(command); match; match = tokens.exec(command)) {
    const { 0: token, 1: name, 3: delimiter, index: at } = match;
    const inside = open.at(-1);
    const isBare = inside !== '"' && inside !== "'" && !escaped;
    if (name && !escaped && valueOf(name) !== undefined) {
      result += inside === "'" ? `'"${token}"'` : inside === '"' ? token : `"${token}"`;
      continue;
    }
    // These two are one token only where the shell reads words.
    if ((delimiter || token.startsWith("$'")) && (!isBare || inside === "\n")) tokens.lastIndex = at + 1;
    result += command.slice(at, tokens.lastIndex);
    if (escaped) escaped = false;
    else if (token === inside) open.pop();
    else if (inside === "'" || inside === "\n") continue;
    else if (delimiter && isBare) documents.push(match);
    else if (token === "#" && isBare && /^[\s;]?$/.test(command.charAt(at - 1))) open.push("\n");
    else if (token === "\\") escaped = true;
    else if (token === "`") open.push(token);
    else if (token === "$(" || (token === "(" && isBare)) open.push(")");
    else if (isBare && (token === '"' || token === "'")) open.push(token);
    for (const opening of token === "\n" && isBare ? documents.splice(0) : []) {
      const body = hereDocument(opening, tokens.lastIndex, valueOf);
      result += body.text;
      tokens.lastIndex += body.length;
    }
  }
  return result;
}

/** Its text up to its last line. One that never ends, as after `1 << n`, is none. */
function hereDocument(
  { input, index, 0: opener, 2: quotes, 3: delimiter }: RegExpExecArray,
  from: number,
  valueOf: (name: string) => string | null | undefined,
): { text: string; length: number } {
  const lastLine = new RegExp(`^\\t*${delimiter}$`, "m");
  const body = input.slice(from, from + (lastLine.exec(input.slice(from))?.index ?? 0));
  if (!quotes && !opener.includes("\\")) return { text: body, length: body.length };
  // With a quoted delimiter nothing is expanded, so unless a shell is to read it, a value has to be pasted.
  const line = input.slice(input.lastIndexOf("\n", index) + 1, from);
  function paste(written: string, name: string): string {
    const value = valueOf(name);
    if (value === undefined) return written;
    if (value !== null && (MILD.test(value) || /\bcat\b[^|;&]*<<[^|]*$/.test(line))) return value;
    throw new Error(
      `${value === null ? written : quote(value)} cannot stand safely in the here-document ${delimiter}.`,
    );
  }
  const isForShell = /(^|[\s/|(])(ba|z|da)?sh(\s|$)/.test(line);
  const text = isForShell ? quoteVariables(body, valueOf) : body.replaceAll(/\$\{(\w+)\}/g, paste);
  if (lastLine.test(text))
    throw new Error(`A value would end the here-document, since it holds the line ${delimiter}.`);
  return { text, length: body.length };
}
