import { revealControls, truncate } from "../format/text.ts";

const CLEAR_LINE = "\r\u001b[K";

let isShown = false;

/** One line on standard error that each call replaces. Only a terminal gets it. */
export function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return;
  stderr.write(CLEAR_LINE + truncate(revealControls(text).replaceAll("\n", " "), (stderr.columns || 80) - 1));
  isShown = true;
}

export function clearProgress(): void {
  if (isShown) process.stderr.write(CLEAR_LINE);
  isShown = false;
}
