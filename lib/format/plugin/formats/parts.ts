import type { JsonNode } from "../../json/json-node.ts";
import type { Components, HostSupport, PromptSummary } from "../../model.ts";
import type { Hook } from "../hooks.ts";
import type { Prompts } from "../prompts.ts";
import type { Reading } from "../reading.ts";

/** What a format's reader finds. It leaves the capabilities in the reading. */
export interface Parts {
  prompts: Prompts;
  /** Those in the layout that Claude Code and its kin share. */
  hooks: Hook[];
  /** Each MCP server as it is declared, by name. */
  servers: Map<string, JsonNode>;
  /** The files of its themes. */
  themes: string[];
  components: Components;
  hosts: HostSupport[];
  /** Text that goes into every prompt, besides the names and descriptions of components. */
  standingText: string[];
}

export interface FormatReader {
  /** Where its manifest may be, in order of precedence. */
  manifests: string[];
  /** Reports what is wrong with the manifest. An error ends the reading. */
  check(reading: Reading): void;
  read(reading: Reading): Parts;
}

export function noParts(): Parts {
  const prompts = { skills: [], commands: [], agents: [], outputStyles: [], rules: [] };
  const components = { ...prompts, tools: [], providers: [], hooks: [], mcpServers: [], lspServers: [] };
  return { prompts, hooks: [], servers: new Map(), themes: [], components, hosts: [], standingText: [] };
}

export function summarize({ name, description, file }: PromptSummary): PromptSummary {
  return { name, description, file };
}
