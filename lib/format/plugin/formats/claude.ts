// The folder layout that Kairo, Claude Code, Codex, Copilot and Cursor share.
import { groupBy } from "../../group-by.ts";
import { validateManifest } from "../../json/validators.js";
import type { Components, PromptSummary } from "../../model.ts";
import { quote } from "../../text.ts";
import { normalizePath } from "../../tree/paths.ts";
import { checkFields, checkName } from "../check-fields.ts";
import { MANIFEST_FILES } from "../fields.ts";
import { readHooks } from "../hooks.ts";
import { hostsOfLayout } from "../hosts.ts";
import { otherCapabilities } from "../other-capabilities.ts";
import { readPrompts } from "../prompts.ts";
import type { Reading } from "../reading.ts";
import { readServers, summarizeServers } from "../servers.ts";
import { noParts, summarize, type FormatReader, type Parts } from "./parts.ts";

const CONFLICTING_FIELDS = ["commands", "agents", "skills", "hooks", "outputStyles", "themes"];
const PATH_FIELDS = [...CONFLICTING_FIELDS, "mcpServers", "lspServers"];

export const CLAUDE: FormatReader = { manifests: MANIFEST_FILES, check, read };

function check(reading: Reading): void {
  const { manifest, diagnostics } = reading;
  if (manifest.value === undefined) return;
  checkFields(validateManifest, manifest, diagnostics);
  checkName(reading, manifest.get("name"));
  checkStrictness(reading);
  if (manifest.file.startsWith(".claude-plugin/")) warnOfPaths(reading);
}

function read(reading: Reading): Parts {
  const prompts = readPrompts(reading);
  warnOfNamesakes(reading, prompts.skills);
  warnOfNamesakes(reading, prompts.agents);
  const hooks = readHooks(reading);
  const servers = readServers(reading, "mcp");
  const components: Components = {
    ...noParts().components,
    skills: prompts.skills.map(summarize),
    commands: prompts.commands.map(summarize),
    agents: prompts.agents.map(summarize),
    outputStyles: prompts.outputStyles.map(summarize),
    rules: prompts.rules.map(summarize),
    hooks: hooks.map(({ event, matcher, type, file }) => ({ event, matcher, type, file })),
    mcpServers: summarizeServers(servers),
    lspServers: summarizeServers(readServers(reading, "lsp")),
  };
  for (const capability of otherCapabilities(reading)) reading.capabilities.push(capability);
  const standingText = prompts.rules
    .filter(({ frontMatter }) => frontMatter.alwaysApply === "true")
    .map(({ body }) => body);
  const hosts = hostsOfLayout(reading, components);
  return { prompts, hooks, servers, themes: themeFiles(reading), components, hosts, standingText };
}

function themeFiles(reading: Reading): string[] {
  const nodes = [...reading.declared("themes"), ...reading.declared("experimental").map((node) => node.get("themes"))];
  const declared = nodes.flatMap((node) => node.texts()).flatMap((path) => normalizePath(path) ?? []);
  return (declared.length > 0 ? declared : ["themes"])
    .flatMap((path) => (reading.files.has(path) ? [path] : reading.children(path)))
    .filter((path) => reading.files.has(path) && !/(^|\/)(\.|readme\.)[^/]*$/i.test(path));
}

function warnOfNamesakes(reading: Reading, prompts: PromptSummary[]): void {
  for (const [first, ...others] of groupBy(prompts, ({ name }) => name).values()) {
    for (const { name, file } of others) {
      const message = `${quote(name)} is also the name of ${first?.file}, and a host keeps only one.`;
      reading.diagnostics.warn("duplicate-component", message, "Give it a name of its own.", reading.placeOf(file));
    }
  }
}

/** `strict: false` says that the entry alone defines the plugin. */
function checkStrictness({ manifest, entry, diagnostics }: Reading): void {
  const key = CONFLICTING_FIELDS.find((field) => entry.get(field).exists);
  if (entry.get("strict").value !== false || key === undefined) return;
  const isUnclear = CONFLICTING_FIELDS.some((field) => manifest.get(field).exists);
  diagnostics.add(
    isUnclear ? "error" : "warning",
    "strict-conflict",
    `The entry sets "strict": false and lists ${key}, but the plugin has a manifest${isUnclear ? " that lists components too" : ""}. Claude Code refuses to load that.`,
    `Remove "strict" from the entry, or remove ${manifest.file}.`,
    entry.get("strict").place,
  );
}

/** Forms whose meaning is plain, but that Claude Code refuses. */
function warnOfPaths(reading: Reading): void {
  for (const field of PATH_FIELDS) {
    for (const node of reading.manifest.get(field).items()) {
      const path = node.text === null || /^\w+:\/\//.test(node.text) ? null : normalizePath(node.text);
      if (path === null || !(reading.file(path) ?? reading.children(path)[0])) continue;
      const warn = (fault: string, hint: string): void =>
        reading.diagnostics.warn(
          "unportable-path",
          `Claude Code refuses ${quote(node.value)}: ${fault}.`,
          hint,
          node.place,
        );
      if (field === "agents" && !reading.file(path))
        warn(
          "it takes files here, not a folder",
          path === "agents" ? "Remove it: that folder is read anyway." : "List each file.",
        );
      else if (!node.text?.startsWith("./")) warn('it does not start with "./"', `Write ${quote(`./${path}`)}.`);
    }
  }
}
