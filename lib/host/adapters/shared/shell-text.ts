// Puts values into a shell command so that each stays text, however the command quotes the place where it goes.
import type { Launch } from "../../runtime/processes.ts";

/** Means the same to a shell, and to any language in a here-document, however it is quoted. */
const INERT = /^[\w@+./-]+$/;
const TOKEN = /\$\{(\w+)\}|\$\(|[^]/g;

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
    finish: (command) => quoteVariables(command, (name) => Object.hasOwn(variables, name)),
  };
}

/**
 * Requotes each `${NAME}` that is ours, so that the shell reads its value from the environment as one word. Pasting
 * the value in would split it at spaces, and run whatever it spells.
 */
export function quoteVariables(command: string, isOurs: (name: string) => boolean): string {
  // What would close each quote, bracket or comment that is open here.
  const open: string[] = [];
  let escaped = false;
  return command.replaceAll(TOKEN, (token, name: string | undefined, at: number) => {
    const inside = open.at(-1);
    if (escaped) escaped = false;
    else if (name && isOurs(name)) return inside === "'" ? `'"${token}"'` : inside === '"' ? token : `"${token}"`;
    else if (token === inside) open.pop();
    else if (inside === "'" || inside === "\n") return token;
    else if (token === "#" && inside !== '"' && /^[\s;]?$/.test(command.charAt(at - 1))) open.push("\n");
    else if (token === "\\") escaped = true;
    else if (token === "$(" || (token === "(" && inside !== '"')) open.push(")");
    else if (inside !== '"' && (token === '"' || token === "'")) open.push(token);
    return token;
  });
}
