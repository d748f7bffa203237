import { randomUUID } from "node:crypto";
import { FINDING_WORDING } from "../../format/findings/wording.ts";
import type { Validation } from "../../format/validate/validate.ts";
import type { Line } from "../terminal.ts";
import { placedFindings } from "./validation.ts";

/** GitHub's workflow commands, then the usual report. Takes paths from the repository's root. */
export function annotationsView({ diagnostics, plugins }: Validation, report: Line[], strict: boolean): Line[] {
  // GitHub shows only the first few of a step's annotations.
  const worstFirst = diagnostics.toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
  // The report quotes a publisher's files, and the runner must not take those for commands.
  const pause = randomUUID();
  return [
    ...worstFirst.map(({ severity, file, line, column, code, message, hint }) =>
      command(strict ? "error" : severity, { file, line, col: column, title: code }, `${message} ${hint}`),
    ),
    ...placedFindings(plugins).map(({ rule, file, line, detail }) =>
      command("notice", { file, line, title: rule }, `${FINDING_WORDING[rule]} ${detail}`),
    ),
    `::stop-commands::${pause}`,
    ...report,
    `::${pause}::`,
  ];
}

function command(name: string, properties: Record<string, string | number>, message: string): string {
  const list = Object.entries(properties).map(
    ([key, value]) => `${key}=${String(value).replaceAll(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${name} ${list.join(",")}::${message.replaceAll(/[%\r\n]/g, encodeURIComponent)}`;
}
