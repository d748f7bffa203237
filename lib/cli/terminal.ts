// All output goes through here, so that no publisher's text can steer the terminal or pass for a line of ours.
import { Writable } from "node:stream";
import { styleText } from "node:util";
import { revealControls } from "../format/text.ts";
import { clearProgress } from "./progress.ts";

export type Style = "bold" | "dim" | "green" | "yellow" | "red" | "cyan";

export type Part = string | { text: string; style: Style };
export type Line = Part | Part[];

export const styled = (style: Style, text: string): Part => ({ text, style });
export const bold = (text: string): Part => styled("bold", text);
export const dim = (text: string): Part => styled("dim", text);

let reserved: Writable | undefined;

/** From now on only our own results reach standard output, and what plugins print goes to standard error. */
export function reserveOutput(): Writable {
  if (reserved) return reserved;
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  return (reserved = new Writable({ write: (chunk: Buffer, _, done) => void write(chunk, () => done()) }));
}

export function print(lines: Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const render = (part: Part): string => {
    const text = revealControls(typeof part === "string" ? part : part.text).replaceAll("\n", " ");
    return typeof part === "string" || text === "" ? text : styleText(part.style, text, { stream });
  };
  clearProgress();
  ((stream === process.stdout && reserved) || stream).write(
    lines.map((line) => `${[line].flat().map(render).join("").trimEnd()}\n`).join(""),
  );
}

export function printJson(value: unknown): void {
  const escape = (character: string): string =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  clearProgress();
  (reserved ?? process.stdout).write(`${revealControls(JSON.stringify(value, null, 2), escape)}\n`);
}

/** Pads each column but the last to its widest cell. */
export function table(rows: Part[][]): Part[][] {
  const widthOf = (part: Part = ""): number => (typeof part === "string" ? part : part.text).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  return rows.map((row) =>
    row.flatMap((cell, column) => [cell, " ".repeat((widths[column] ?? 0) - widthOf(cell) + 2)]),
  );
}
