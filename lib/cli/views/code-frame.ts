import { lstatSync, readFileSync } from "node:fs";
import type { Place } from "../../format/diagnostics.ts";
import { LIMITS } from "../../format/limits.ts";
import { LINE_BREAK } from "../../format/positions.ts";
import { decodeText, revealControls } from "../../format/text.ts";
import { dim, styled, type Line, type Style } from "../terminal.ts";

const WIDTH = 100;
const LEAD = 40;

/** The line that a place names, under the one before it, with the value found underlined. */
export function codeFrame({ file = "", line = 1, column = 1, found }: Place, style: Style): Line[] {
  const lines = linesOf(file, line);
  const text = lines[line - 1];
  if (text === undefined || text.includes("\0")) return [];
  // A minified file is one long line, of which only the part around the place is shown.
  const from = column > WIDTH - LEAD ? column - LEAD : 0;
  const cut = (whole: string): string =>
    `${from > 0 ? "…" : ""}${whole.slice(from, from + WIDTH)}${whole.length > from + WIDTH ? "…" : ""}`;
  const width = (part: string): number => revealControls(part.replaceAll("\t", "  ")).length;
  const gutter = (label: string | number): string => `  ${String(label).padStart(String(line).length)} │ `;
  const row = (number: number): Line => [dim(gutter(number)), cut(lines[number - 1] ?? "").replaceAll("\t", "  ")];
  const rest = text.slice(column - 1, from + WIDTH);
  const marked = found && rest.startsWith(found) ? found : rest.trimEnd();
  return [
    ...(line > 1 && from === 0 ? [row(line - 1)] : []),
    row(line),
    [
      dim(gutter("")),
      " ".repeat(Number(from > 0) + width(text.slice(from, column - 1))),
      styled(style, "^".repeat(width(marked) || 1)),
    ],
  ];
}

function linesOf(file: string, count: number): string[] {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= LIMITS.marketplaceBytes
      ? decodeText(readFileSync(file)).split(LINE_BREAK, count)
      : [];
  } catch {
    return [];
  }
}
