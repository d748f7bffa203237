// Every plugin that a marketplace gives here, through each client. Entries that point elsewhere cannot be reached.
import { basename } from "node:path";
import { CLIENT_IDS, installCommand } from "../../lib/format/feed/clients.ts";
import { feedName } from "../../lib/format/feed/names.ts";
import type { Components } from "../../lib/format/model.ts";
import { scratch } from "../../lib/testing/scratch.ts";
import { expect, test } from "../fixtures.ts";
import { clientOf } from "./clients.ts";

const given: string[] = JSON.parse(process.env.E2E_MARKETPLACES ?? "[]");

/** As `claude plugin details` counts: commands among the skills, and hooks by their events. */
function inventoryOf({ skills, commands, agents, hooks, mcpServers, lspServers }: Components) {
  const names = (items: { name: string }[]) => items.map(({ name }) => name).toSorted();
  return {
    Skills: skills.length + commands.length,
    Agents: agents.length,
    Hooks: [...new Set(hooks.map(({ event }) => event))].toSorted(),
    "MCP servers": names(mcpServers),
    "LSP servers": names(lspServers),
  };
}

function detailsIn(output: string) {
  const line = (kind: string) => new RegExp(`^ +${kind} \\((\\d+)\\) *([^(\\n]*)`, "m").exec(output) ?? [];
  const names = (kind: string) => (line(kind)[2]?.match(/[^,]+/g) ?? []).map((name) => name.trim()).toSorted();
  return {
    Skills: Number(line("Skills")[1]),
    Agents: Number(line("Agents")[1]),
    Hooks: names("Hooks"),
    "MCP servers": names("MCP servers"),
    "LSP servers": names("LSP servers"),
  };
}

for (const source of given.length > 0 ? given : ["builtin:"]) {
  test(`each client installs all of ${basename(source)}, and Claude Code finds what the registry lists`, async ({
    user,
  }) => {
    const { url } = await user.serve();
    const { marketplace, plugins } = await user.json("marketplace", "add", source, "--trust", "official");
    const [address, feed, clone] = [`${url}/feeds/${marketplace}.git`, feedName(marketplace), scratch()];
    await user.start("git", ["clone", address, clone]).ended;
    const { stdout } = await user.start("git", ["show", "HEAD:.claude-plugin/marketplace.json"], { cwd: clone }).ended;
    const names: string[] = JSON.parse(stdout).plugins.map(({ name }: { name: string }) => name);
    const released = plugins.filter(({ status }: { status: string }) => status === "ok");
    const pluginOf = async (name: string) => (await fetch(`${url}/api/v1/plugins/${marketplace}/${name}`)).json();
    console.log(`${marketplace}: ${released.length} plugins gave a release, and ${names.length} are in the feed`);
    const isForClients = async ({ name }: { name: string }) => (await pluginOf(name)).format === "claude";
    const wanted = (await Promise.all(released.map(isForClients))).filter(Boolean).length;
    expect([wanted > 0, names.length >= wanted], "The feed holds every plugin in their format").toEqual([true, true]);

    await Promise.all(
      CLIENT_IDS.map(async (id) => {
        const client = clientOf(id);
        await client.add(address);
        let [installed, agreed] = [0, 0];
        for (const name of names) {
          const { status, output } = await client.attempt(installCommand(id, name, feed));
          expect.soft(status, `${id}: ${output}`).toBe(0);
          if (status === 0) installed++;
          if (status !== 0 || id !== "claude-code") continue;
          const ours = inventoryOf((await pluginOf(name)).components);
          const theirs = detailsIn((await client.attempt(`claude plugin details ${name}@${feed}`)).output);
          expect.soft(theirs, name).toEqual(ours);
          if (JSON.stringify(theirs) === JSON.stringify(ours)) agreed++;
        }
        console.log(`  ${id} installed ${installed}${id === "claude-code" ? `, and agrees on ${agreed}` : ""}`);
      }),
    );
  });
}
