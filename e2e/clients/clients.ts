import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { addCommand, installCommand, updateCommands, type Client } from "../../lib/format/feed/clients.ts";
import { scratch } from "../../lib/testing/scratch.ts";

const INSTALLED = process.env.E2E_CLIENTS ?? "";
const PROGRAMS: Record<string, string> = {
  claude: "@anthropic-ai/claude-code-linux-x64/claude",
  codex: "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
  copilot: "@github/copilot-linux-x64/copilot",
};

/** A client with a new home, an empty environment and no input. Its `plugin` commands need no login and no model. */
export function clientOf(client: Client) {
  const home = scratch("client-");
  const own = join(home, "own");
  mkdirSync(own);
  const env = {
    PATH: "/usr/bin:/bin",
    HOME: home,
    // Copilot CLI unpacks itself here, which takes seconds.
    XDG_CACHE_HOME: join(INSTALLED, "cache"),
    CLAUDE_CONFIG_DIR: own,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    CODEX_HOME: own,
    COPILOT_HOME: own,
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
  };

  async function attempt(line: string) {
    const [program = "", ...words] = line.split(" ");
    const child = spawn(join(INSTALLED, "node_modules", PROGRAMS[program] ?? ""), words, {
      cwd: home,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text) => (output += text));
    const [status] = await once(child, "close");
    return { status, output };
  }

  async function run(...lines: string[]) {
    let last = "";
    for (const line of lines) {
      const { status, output } = await attempt(line);
      expect(status, `${line}\n${output}`).toBe(0);
      last = output;
    }
    return last;
  }

  async function folderOf(plugin: string, feed: string) {
    if (client === "copilot") return join(own, "installed-plugins", feed, plugin);
    if (client === "claude-code") {
      const listed = JSON.parse(await run("claude plugin list --json"));
      return listed.find(({ id }: { id: string }) => id === `${plugin}@${feed}`)?.installPath;
    }
    const folder = join(own, "plugins/cache", feed, plugin);
    const versions = readdirSync(folder).filter((name) => !name.startsWith("."));
    expect(versions).toHaveLength(1);
    return join(folder, versions[0] ?? "");
  }

  return {
    home,
    attempt,
    run,
    add: (address: string) => run(addCommand(client, address)),
    install: (plugin: string, feed: string) => run(installCommand(client, plugin, feed)),
    update: (plugin: string, feed: string) => run(...updateCommands(client, plugin, feed)),
    /** A file of the plugin, as this client has it installed. */
    read: async (plugin: string, feed: string, path: string) =>
      readFileSync(join(await folderOf(plugin, feed), path), "utf8"),
  };
}
