// The agents that install from a feed as they are, and what people type into each.
import { shellWord } from "../text.ts";

export const CLIENT_IDS = ["claude-code", "codex", "copilot"] as const;
export type Client = (typeof CLIENT_IDS)[number];

const WORDS: Record<Client, { program: string; install: string; refresh: string }> = {
  "claude-code": { program: "claude", install: "install", refresh: "update" },
  codex: { program: "codex", install: "add", refresh: "upgrade" },
  copilot: { program: "copilot", install: "install", refresh: "update" },
};

/** Takes a feed's address, or an export's folder. */
export function addCommand(client: Client, address: string): string {
  return `${WORDS[client].program} plugin marketplace add ${shellWord(address)}`;
}

export function installCommand(client: Client, plugin: string, feed: string): string {
  return `${WORDS[client].program} plugin ${WORDS[client].install} ${plugin}@${feed}`;
}

/** Codex moves its plugins when it refreshes their marketplace. */
export function updateCommands(client: Client, plugin: string, feed: string): string[] {
  const { program, refresh } = WORDS[client];
  const move = client === "codex" ? [] : [`${program} plugin update ${plugin}@${feed}`];
  return [`${program} plugin marketplace ${refresh} ${feed}`, ...move];
}
