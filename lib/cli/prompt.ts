import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { revealControls } from "../format/text.ts";
import { clearProgress } from "./progress.ts";

/** Asks on standard error, which leaves standard output to the result. Null if the input ends first. */
export async function ask(question: string, { isSecret = false } = {}): Promise<string | null> {
  clearProgress();
  const { stdin, stderr } = process;
  const text = revealControls(question).replaceAll("\n", " ");
  // The terminal stops echoing before the question appears, so that a quick paste does not show.
  const lines = createInterface({
    input: stdin,
    output: isSecret ? new Writable({ write: (_, __, done) => done() }) : stderr,
    terminal: isSecret,
  });
  if (isSecret) stderr.write(text);
  const closed = new Promise<null>((resolve) => lines.once("close", () => resolve(null)));
  lines.once("SIGINT", () => {
    lines.close();
    process.kill(process.pid, "SIGINT");
  });
  const answer = await Promise.race([lines.question(text).catch(() => null), closed]);
  lines.close();
  if (isSecret || answer === null) stderr.write("\n");
  return answer;
}

/** Null if there was no answer at all. */
export async function askYesOrNo(question: string): Promise<boolean | null> {
  const answer = await ask(`${question} [y/N] `);
  return answer === null ? null : /^y(es)?$/i.test(answer.trim());
}
