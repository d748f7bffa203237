import { formatPlace } from "../../format/diagnostics.ts";
import { FINDING_WORDING } from "../../format/findings/wording.ts";
import { groupBy } from "../../format/group-by.ts";
import { ENTRY_FILE } from "../../format/marketplace/locations.ts";
import type { Finding } from "../../format/model.ts";
import { grouped, plural } from "../../format/text.ts";
import { joinPath } from "../../format/tree/paths.ts";
import type { Validation, ValidatedPlugin } from "../../format/validate/validate.ts";
import { summarizeRuns, countRuns } from "../../format/capability-wording.ts";
import { describeHosts } from "../../format/host-wording.ts";
import { bold, dim, styled, type Line } from "../terminal.ts";
import { codeFrame } from "./code-frame.ts";

type Problem = Validation["diagnostics"][number];

/** Of each kind, after the first. Every error is named, since each one costs a plugin. */
const REPEATS_SHOWN = 5;

/** Takes paths from the current folder. Errors come last, where the eye is when the command ends. */
export function validationView(result: Validation, { strict, all }: { strict: boolean; all: boolean }): Line[] {
  const { diagnostics, plugins } = result;
  const kinds = (severity: Problem["severity"]): Line[] =>
    [
      ...groupBy(
        diagnostics.filter((each) => each.severity === severity),
        ({ code }) => code,
      ).values(),
    ].flatMap((group) => problemsView(group, all || severity === "error" ? Infinity : REPEATS_SHOWN));
  const findings = [...groupBy(placedFindings(plugins), ({ rule }) => rule).values()];
  return [
    ...findings.flatMap((group) => findingsView(group, all ? Infinity : REPEATS_SHOWN)),
    ...kinds("warning"),
    ...kinds("error"),
    ...summaryView(result, strict),
  ];
}

/** With each file's path from where the plugins' own are given, and once each, though entries may share a folder. */
export function placedFindings(plugins: ValidatedPlugin[]): Finding[] {
  const placed = plugins.flatMap(({ source, listedIn, findings }) =>
    findings.map((finding) => ({
      ...finding,
      file:
        finding.file === ENTRY_FILE && listedIn
          ? listedIn
          : joinPath(source === "." ? "" : (source ?? ""), finding.file),
    })),
  );
  return [...new Map(placed.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function problemsView([first, ...repeats]: Problem[], most: number): Line[] {
  if (!first) return [];
  const style = first.severity === "error" ? "red" : "yellow";
  const isWholeFile = first.found === null && first.line === 1 && first.column === 1;
  const repeatView = (each: Problem): Line[] => [
    [
      "    ",
      styled("cyan", formatPlace(each)),
      each.message === first.message ? "" : ` ${each.message}`,
      each.hint === first.hint ? "" : dim(` ${each.hint}`),
    ],
  ];
  return [
    [styled(style, first.severity), " ", bold(first.message), dim(` [${first.code}]`)],
    ["  ", styled("cyan", formatPlace(first))],
    ...(isWholeFile && first.code !== "version-missing"
      ? []
      : codeFrame({ ...first, found: first.found ?? undefined }, style)),
    ["  ", styled("green", "fix:"), ` ${first.hint}`],
    ...(repeats.length > 0 ? [dim(`  ${grouped(repeats.length)} more like it:`)] : []),
    ...repeats.slice(0, most).flatMap(repeatView),
    ...leftOut(repeats.length - most),
    "",
  ];
}

function findingsView(findings: Finding[], most: number): Line[] {
  const [first] = findings;
  if (!first) return [];
  return [
    [styled("cyan", "finding"), " ", bold(FINDING_WORDING[first.rule]), dim(` [${first.rule}]`)],
    ...findings.slice(0, most + 1).map((each) => ["  ", styled("cyan", formatPlace(each)), ` ${each.detail}`]),
    ...leftOut(findings.length - most - 1),
    "",
  ];
}

function leftOut(count: number): Line[] {
  return count > 0 ? [dim(`    and ${grouped(count)} more, which --all lists`)] : [];
}

function summaryView({ ok, marketplace, diagnostics, plugins }: Validation, strict: boolean): Line[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const byStatus = groupBy(plugins, ({ status }) => status);
  const words = { ok: "read", remote: "elsewhere and not fetched", unsupported: "unsupported", invalid: "invalid" };
  const entries = Array.from(byStatus, ([status, { length }]) => `${grouped(length)} ${words[status]}`).join(", ");
  const lone = marketplace === null ? plugins[0] : undefined;
  const subject = lone
    ? [lone.name, lone.declaredVersion].filter(Boolean).join(" ")
    : `${marketplace || "The marketplace"}${plugins.length > 0 ? ` (${plural(plugins.length, "entry", "entries")}: ${entries})` : ""}`;
  const counts = [
    ...(errors > 0 ? [plural(errors, "error")] : []),
    ...(warnings > 0 ? [plural(warnings, "warning")] : []),
  ];
  const verdict = counts.length === 0 ? "is valid" : `${ok ? "is valid, with" : "has"} ${counts.join(" and ")}`;
  return [
    [
      ok ? styled("green", "✓") : styled("red", "✗"),
      ` ${subject} ${verdict}${!ok && errors === 0 && strict ? ", which --strict refuses" : ""}.`,
    ],
    ...(lone?.status === "ok" ? factsView(lone) : []),
  ];
}

function factsView({ capabilities, tokens, hosts }: ValidatedPlugin): Line[] {
  return [
    dim(`  Runs: ${summarizeRuns(countRuns(capabilities)).join(", ") || "no hooks, servers or scripts"}`),
    dim(`  Adds to every prompt: about ${plural(tokens, "token")}`),
    dim(`  Hosts: ${describeHosts(hosts).join(", ") || "none can load it as it is"}`),
  ];
}
