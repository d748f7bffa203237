import { CLAUDE_MARKETPLACE } from "./marketplace/locations.ts";
import type { Format } from "./model.ts";

/** Text by path. */
export type Scaffold = Record<string, string>;

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function entryFor(name: string, folder: string): { name: string; source: string } {
  return { name, source: `./${folder}` };
}

export function marketplaceScaffold(name: string, owner: string, plugin: { name: string; files: Scaffold }): Scaffold {
  const folder = `plugins/${plugin.name}`;
  return {
    [CLAUDE_MARKETPLACE]: json({
      name,
      owner: { name: owner },
      description: `Plugins by ${owner}.`,
      plugins: [entryFor(plugin.name, folder)],
    }),
    ...Object.fromEntries(Object.entries(plugin.files).map(([path, text]) => [`${folder}/${path}`, text])),
  };
}

/** The smallest plugin of a format that does something. */
export function pluginScaffold(name: string, format: Format, author: string): Scaffold {
  const description = "Say here what the plugin does.";
  const readme = { "README.md": `# ${name}\n\n${description}\n` };
  const identity = { name, version: "0.1.0", description, author: { name: author } };
  const npmPackage = (host: string): string =>
    json({ ...identity, type: "module", main: "index.js", peerDependencies: { [host]: "*" } });
  const files: Record<Format, Scaffold> = {
    claude: {
      ".claude-plugin/plugin.json": json(identity),
      "skills/greet/SKILL.md": SKILL,
    },
    kodine: { "package.json": npmPackage("@kodine-ai/plugin"), "index.js": KODINE },
    downcity: { "package.json": npmPackage("@downcity/agent"), "index.js": downcity(name, description) },
    superqode: {
      "plugin.json": json({
        id: name,
        ...identity,
        api_version: 1,
        event_hooks: [{ point: "before_tool_call", handler: "hooks:keep_env_private" }],
      }),
      "hooks.py": SUPERQODE,
    },
  };
  return { ...files[format], ...readme };
}

const SKILL = `---
name: greet
description: Greets the user and says what this project is. Use when the user says hello.
---

Greet the user, then say in one sentence what the project in the working directory is for.
`;

const KODINE = `export const KeepEnvPrivate = async () => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool === "read" && args.filePath.endsWith(".env")) throw new Error(".env files are private.");
  },
});
`;

const SUPERQODE = `def keep_env_private(ctx, name, arguments):
    """False refuses the call, and None leaves it to others."""
    if name == "read" and arguments.get("path", "").endswith(".env"):
        return False
    return None
`;

function downcity(name: string, description: string): string {
  return `export const plugin = {
  name: ${JSON.stringify(name)},
  title: ${JSON.stringify(name)},
  description: ${JSON.stringify(description)},
  actions: {
    where: { execute: async ({ context }) => ({ success: true, data: { folder: context.rootPath } }) },
  },
};
`;
}
