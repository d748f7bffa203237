import { CAPABILITY_KINDS, type Capability, type CapabilityKind } from "./model.ts";
import { plural } from "./text.ts";

export interface CapabilityWording {
  one: string;
  many: string;
  when: string;
}

export const CAPABILITY_WORDING: Record<CapabilityKind, CapabilityWording> = {
  unreadable: {
    one: "unreadable declaration",
    many: "unreadable declarations",
    when: "may run anything",
  },
  hook: { one: "hook", many: "hooks", when: "run unasked, on the agent's events" },
  mcp: { one: "MCP server", many: "MCP servers", when: "started or contacted to give the agent tools" },
  lsp: { one: "language server", many: "language servers", when: "started for matching files" },
  monitor: { one: "monitor", many: "monitors", when: "run in the background" },
  module: { one: "code module", many: "code modules", when: "loaded into the agent's own process" },
  "inline-shell": { one: "inline command", many: "inline commands", when: "run when a skill or command is used" },
  permission: { one: "permission rule", many: "permission rules", when: "what the agent may do unasked" },
  "tool-grant": { one: "tool grant", many: "tool grants", when: "what a skill or command may use unasked" },
  package: { one: "package", many: "packages", when: "needed by its code, and not covered by its digest" },
  bin: { one: "program", many: "programs", when: "added to the PATH of the agent's shell" },
  script: { one: "script", many: "scripts", when: "run if a hook, a prompt or the agent calls them" },
};

export const RUNS_NOTHING =
  "It declares no hooks, servers or scripts. Its text still instructs the agent, so read it first.";

export function groupCapabilities(capabilities: Capability[]): { kind: CapabilityKind; items: Capability[] }[] {
  return CAPABILITY_KINDS.map((kind) => ({ kind, items: capabilities.filter((item) => item.kind === kind) })).filter(
    ({ items }) => items.length > 0,
  );
}

export function countRuns(capabilities: Capability[]): Partial<Record<CapabilityKind, number>> {
  return Object.fromEntries(groupCapabilities(capabilities).map(({ kind, items }) => [kind, items.length]));
}

/** Such as ["2 hooks", "1 script"]. */
export function summarizeRuns(runs: Partial<Record<CapabilityKind, number>>): string[] {
  return CAPABILITY_KINDS.flatMap((kind) =>
    runs[kind] ? [plural(runs[kind], CAPABILITY_WORDING[kind].one, CAPABILITY_WORDING[kind].many)] : [],
  );
}
