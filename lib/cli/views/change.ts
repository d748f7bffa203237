import { CAPABILITY_WORDING } from "../../format/capability-wording.ts";
import { plural, truncate } from "../../format/text.ts";
import type { Capability, Change, FileChange } from "../../host/index.ts";
import { bold, dim, styled, type Line, type Part } from "../terminal.ts";
import { SAME_VERSION } from "./moves.ts";
import { capabilityView, scopeOf } from "./plugin.ts";

const SIGNS = { added: styled("green", "+"), removed: styled("red", "-"), changed: styled("yellow", "~") };

export function changeView(change: Change, extent: "what-runs" | "everything"): Line[] {
  const { id, from, to, capabilities, packages, settings, files } = change;
  const isAll = extent === "everything";
  const shown = (files ?? []).filter(({ runs }) => isAll || runs);
  const texts = (files ?? []).filter(({ runs }) => !isAll && !runs).map(({ path }) => path);
  const paths = new Set(shown.map(({ path }) => path));
  const declared = (sign: keyof typeof SIGNS, list: Capability[]): Line[] =>
    list
      // A script is nothing but its file, which is listed below.
      .filter(({ kind, file }) => kind !== "script" || !paths.has(file))
      .flatMap((capability) =>
        capabilityView(capability, ["  ", SIGNS[sign], ` ${CAPABILITY_WORDING[capability.kind].one} `]),
      );
  const versions = from === null ? ` ${to}, which is new to you` : from === to ? ` ${to}` : ` ${from} → ${to}`;
  return [
    [bold(id), versions, scopeOf(change), change.sameVersion ? SAME_VERSION : ""],
    ...declared("added", capabilities.added),
    ...declared("removed", capabilities.removed),
    ...(["added", "removed"] as const).flatMap((sign) =>
      packages[sign].length > 0 ? [["  ", SIGNS[sign], ` npm: ${packages[sign].join(", ")}`]] : [],
    ),
    ...settings.map((each) => [
      "  ",
      SIGNS.changed,
      ` setting ${each.key}: ${valueOf(each.from)} → ${valueOf(each.to)}`,
    ]),
    ...shown.flatMap((file) => fileView(file)),
    ...(texts.length > 0
      ? [dim(`  and ${plural(texts.length, "other file")}: ${truncate(texts.join(", "), 200)}`)]
      : []),
    ...(from === null && capabilities.added.length === 0 ? [dim("  It declares no hooks, servers or scripts.")] : []),
    ...(from !== null && files === null
      ? [dim("  The earlier release is not on this machine, so any of its files may have changed.")]
      : []),
    ...(isAll && !change.needsConsent ? [dim("  What it runs stays the same.")] : []),
  ];
}

function fileView({ path, change, runs, patch }: FileChange): Line[] {
  return [
    ["  ", SIGNS[change], ` ${path}`, dim(runs ? ` (${change}; it bears on what runs)` : ` (${change})`)],
    ...(patch ?? ["\\ It is not text, or too large to compare"])

      .map((line) => ["      ", dim("│ "), patchLine(line)]),
  ];
}

function patchLine(line: string): Part {
  return line.startsWith("+")
    ? styled("green", line)
    : line.startsWith("-")
      ? styled("red", line)
      : /^[@\\]/.test(line)
        ? dim(line)
        : line;
}

function valueOf(value: unknown): string {
  return value === null ? "not set" : JSON.stringify(value);
}
