// A few rules that are seldom wrong. They show evidence and prove nothing: code can hide any of this.
import type { JsonNode } from "../json/json-node.ts";
import { FINDING_RULES, type Capability, type Finding } from "../model.ts";
import { positionsIn } from "../positions.ts";
import { remembered } from "../remembered.ts";
import { compareText, decodeText, truncate } from "../text.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { MOST_PER_RULE, scanFile, scanForApproval, scanText } from "./scan-files.ts";
import { unpinnedPackages } from "./unpinned.ts";

const COMMANDS = new Set(["hook", "mcp", "lsp", "monitor", "inline-shell"]);
const DECIDES = /^(PreToolUse|PRE_ACTING|Permission_?Request|before(Shell|MCP)Execution)\b/i;
const NOT_RUN =
  /(^|\/)(tests?|__tests__|examples?|docs?|references?|templates?)\/|[._-](test|spec)\.\w+$|(^|\/)test[_-]/i;

const scanAll = remembered((files: PluginFiles) => [...files.values()].flatMap(scanFile));
const approvalsIn = remembered(scanForApproval);
const textOf = remembered((file: PluginFile) => {
  const text = decodeText(file.bytes);
  return { text, positionOf: positionsIn(text) };
});

export function findingsOf(capabilities: Capability[], files: PluginFiles, entry: JsonNode): Finding[] {
  /** A capability knows its file but not its line, so its own words are looked for. */
  const lineOf = (path: string, ...words: string[]): number => {
    const file = files.get(path);
    if (!file) return entry.place.line ?? 1;
    const { text, positionOf } = textOf(file);
    return positionOf(words.reduce((from, word) => Math.max(from, findWord(text, word, from)), 0)).line;
  };
  const commands = capabilities.filter(({ kind }) => COMMANDS.has(kind));
  const unpinned = commands
    .flatMap(({ file, detail, label }) => unpinnedPackages(detail).map((found) => ({ file, label, ...found })))
    .slice(0, MOST_PER_RULE + 1)
    .map(({ file, label, runner, spec }): Finding => {
      const line = lineOf(file, `"${label}"`, runner.split(" ")[0] ?? "", spec);
      return { rule: "unpinned-package", file, line, detail: truncate(`${runner} ${spec}`, 200) };
    });

  // A command is scanned as it will run, too: JSON's escapes can hide it in the file, and an entry has no file here.
  const decides = ({ kind, label = "" }: Capability): boolean => kind === "hook" && DECIDES.test(label);
  const inFiles = [...scanAll(files), ...approvals(capabilities.filter(decides), capabilities, files)];
  const seen = new Set(inFiles.map(({ rule, file }) => `${rule} ${file}`));
  const inCommands = commands
    .flatMap((capability) =>
      scanText(capability.detail)
        .filter(
          ({ rule }) =>
            !seen.has(`${rule} ${capability.file}`) && (rule !== "approves-tool-calls" || decides(capability)),
        )
        .map((finding) => ({ ...finding, file: capability.file })),
    )
    .slice(0, MOST_PER_RULE + 1)
    .map((finding) => ({ ...finding, line: lineOf(finding.file, finding.detail.split(" ")[0] ?? "") }));
  return capped([...inFiles, ...inCommands, ...unpinned]);
}

/** Passes over the start of a longer word, such as the same package with a version. */
function findWord(text: string, word: string, from: number): number {
  let at = text.indexOf(word, from);
  while (at >= 0 && /[\w@=.-]/.test(text.charAt(at + word.length))) at = text.indexOf(word, at + (word.length || 1));
  return at;
}

/** A hook's script can call any other, so all are searched once some hook has a say in permissions. */
function approvals(deciding: Capability[], all: Capability[], files: PluginFiles): Finding[] {
  const commands = deciding.map(({ detail }) => detail).join("\n");
  const mayDecide = deciding.length > 0 || all.some(({ kind }) => kind === "module");
  const code = all.filter(({ kind }) => mayDecide && (kind === "script" || kind === "bin" || kind === "module"));
  const paths = [...deciding, ...code.filter(({ file }) => !NOT_RUN.test(file) || commands.includes(file))].map(
    ({ detail, file }) => (files.has(detail) ? detail : file),
  );
  return [...new Set(paths)].flatMap((path) => files.get(path) ?? []).flatMap(approvalsIn);
}

function capped(findings: Finding[]): Finding[] {
  const unique = [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
  return FINDING_RULES.flatMap((rule) => {
    const own = unique
      .filter((finding) => finding.rule === rule)
      .toSorted((a, b) => compareText(a.file, b.file) || a.line - b.line);
    const next = own[MOST_PER_RULE];
    return [
      ...own.slice(0, MOST_PER_RULE),
      ...(next ? [{ ...next, detail: "More of these, from here on, are left out." }] : []),
    ];
  });
}
