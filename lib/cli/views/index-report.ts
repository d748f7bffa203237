import { formatPlace } from "../../format/diagnostics.ts";
import type { Diagnostic } from "../../format/model.ts";
import type { EntryReport, IndexReport } from "../../format/reports.ts";
import { grouped, plural } from "../../format/text.ts";
import { bold, dim, styled, table, type Line, type Part } from "../terminal.ts";

export function indexReportView(report: IndexReport, registry: string): Line[] {
  const { marketplace, commit, plugins, delisted, renamed, dryRun } = report;
  const count = (test: (entry: EntryReport) => boolean): number => plugins.filter(test).length;
  // Rows for what stayed the same would bury the few that did not.
  const own = plugins.filter(({ change }) => change !== "unchanged");
  const unchanged = plugins.filter(({ change }) => change === "unchanged");
  const warned = unchanged.filter(({ diagnostics }) => diagnostics.length > 0).length;
  const rows = table(
    own.map((entry) => [
      markOf(entry),
      entry.name,
      entry.version ?? "",
      dim(`${outcomeOf(entry)}${entry.private && entry.version && !report.private ? ", and private" : ""}`),
    ]),
  );

  const tallies: [number, string][] = [
    [count(({ change }) => change === "added"), "added"],
    [count(({ change }) => change === "updated"), "updated"],
    [unchanged.length, warned > 0 ? `unchanged (${grouped(warned)} with warnings)` : "unchanged"],
    [renamed.length, "renamed"],
    [delisted.length, "delisted"],
    [count(({ status }) => status === "invalid"), "invalid"],
    [count(({ status }) => status === "unsupported"), "unsupported"],
  ];
  const summary = tallies.filter(([amount]) => amount > 0).map(([amount, word]) => `${grouped(amount)} ${word}`);
  const isSame =
    !dryRun && !plugins.some(({ change }) => change === "added" || change === "updated") && delisted.length === 0;
  const listed = count(({ version }) => version !== null);
  const details: Line[] = [
    ...diagnosticsView(report.diagnostics, ""),
    ...own.flatMap((entry, index) => [rows[index] ?? [], ...diagnosticsView(entry.diagnostics, "     ")]),
    ...(renamed.length > 0 ? ["", `Renamed: ${renamed.map(({ from, to }) => `${from} → ${to}`).join(", ")}`] : []),
    ...(delisted.length > 0 ? ["", `No longer listed: ${delisted.join(", ")}`] : []),
  ];
  return [
    ...details.slice(details[0] === "" ? 1 : 0),
    ...(details.length > 0 ? [""] : []),
    [
      bold(marketplace),
      `${commit ? ` at ${commit.slice(0, 8)}` : ""} ${dryRun ? "would list" : "lists"} ${plural(listed, "plugin")}`,
      isSame ? ", and no release changed" : "",
      summary.length > 0 ? `. Its entries: ${summary.join(", ")}.` : ".",
    ],
    ...(isSame && commit ? [dim("Only what is committed is read.")] : []),
    ...(report.private
      ? ["Fetching it took credentials, so it is private. `plugport marketplace set --audience` says who sees it."]
      : []),
    ...(dryRun ? [] : [styled("cyan", `${registry}/marketplaces/${marketplace}`)]),
  ];
}

/** Repeats of one code are counted, not listed; --json has them all. */
export function diagnosticsView(diagnostics: Diagnostic[], indent: string): Line[] {
  return diagnostics.flatMap((diagnostic): Line[] => {
    const { severity, code, message, hint } = diagnostic;
    const alike = severity === "error" ? [diagnostic] : diagnostics.filter((other) => other.code === code);
    if (alike[0] !== diagnostic) return [];
    const place = formatPlace(diagnostic);
    const more = alike.length > 1 ? ` (and ${alike.length - 1} more like it)` : "";
    return [
      [indent, styled(severity === "error" ? "red" : "yellow", severity), ` ${message}${more} `, dim(hint)],
      ...(place ? [[indent, dim(`  at ${place}`)]] : []),
    ];
  });
}

export function tallyOf(problems: Diagnostic[]): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  return problems.length > 0
    ? `${plural(errors, "error")} and ${plural(problems.length - errors, "warning")}`
    : "no problem";
}

function markOf({ status }: EntryReport): Part {
  return status === "ok" ? styled("green", "✓") : status === "invalid" ? styled("red", "✗") : styled("yellow", "-");
}

function outcomeOf({ status, change }: EntryReport): string {
  if (change === "kept")
    return `${status === "ok" ? "its marketplace file is broken" : status}; the earlier release stays current`;
  return change ?? status;
}
