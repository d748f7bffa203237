import type { HostSupport } from "./model.ts";

export const HOST_NAMES: Record<HostSupport["host"], string> = {
  "claude-code": "Claude Code",
  kairo: "Kairo",
  codex: "Codex",
  copilot: "Copilot CLI",
  cursor: "Cursor",
  kodine: "Kodine",
  opencode: "opencode",
  superqode: "SuperQode",
  downcity: "Downcity",
};

const KIND_NAMES: Record<string, string> = { outputStyles: "output styles", lspServers: "language servers" };

/** Such as ["Claude Code", "Codex (without its agents)"]. */
export function describeHosts(hosts: HostSupport[]): string[] {
  return hosts.map(({ host, ignores, requires }) => {
    const without = ignores.map((kind) => KIND_NAMES[kind] ?? kind).join(" and ");
    return `${HOST_NAMES[host]}${requires ? ` ${requires}` : ""}${without && ` (without its ${without})`}`;
  });
}
