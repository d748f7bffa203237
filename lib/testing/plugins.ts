import { join } from "node:path";
import type { Files } from "./repository.ts";

/** A Kodine file whose hooks are this object's text. */
export const kodineOf = (hooks: string, before = "") =>
  `${before}\nexport const P = async (ctx, options) => (${hooks});`;

export const downcityOf = (plugin: string, before = ""): Files => ({
  "package.json": { type: "module", peerDependencies: { "@downcity/agent": "*" } },
  "index.ts": `${before}\nexport const plugin = ${plugin};`,
});

export const superqodeOf = (id: string, manifest: object, files: Files = {}): Files => ({
  "plugin.json": { id, version: "1.0.0", api_version: 1, ...manifest },
  ...files,
});

/** A SuperQode plugin with one Python function for each point, given as its parameters and its body. */
export const pythonHooksOf = (id: string, hooks: Record<string, string>, before = ""): Files =>
  superqodeOf(
    id,
    { event_hooks: Object.keys(hooks).map((point) => ({ point, handler: `hooks:${point}` })) },
    { "hooks.py": [before, ...Object.entries(hooks).map(([point, rest]) => `def ${point}${rest}`), ""].join("\n") },
  );

/** Claude Code hooks by event, each a command or a handler. */
export const hooksOf = (events: Record<string, (string | object)[]>): Files => ({
  "hooks/hooks.json": {
    hooks: Object.fromEntries(
      Object.entries(events).map(([event, handlers]) => [
        event,
        handlers.map((handler) => (typeof handler === "string" ? { type: "command", command: handler } : handler)),
      ]),
    ),
  },
});

export const says = (reply: object) => `echo '${JSON.stringify(reply)}'`;

const sdk = (path: string) => JSON.stringify(join(process.cwd(), "node_modules", path));

/** A real MCP server, with the tools `echo`, `judge`, `fail` and `die`. It notes its start in the project. */
export const MCP_SERVER = `
import { appendFileSync } from "node:fs";
import { McpServer } from ${sdk("@modelcontextprotocol/sdk/dist/esm/server/mcp.js")};
import { StdioServerTransport } from ${sdk("@modelcontextprotocol/sdk/dist/esm/server/stdio.js")};
import { z } from ${sdk("zod/index.js")};
appendFileSync("started", process.pid + "\\n");
console.log("a banner");
const server = new McpServer({ name: "s", version: "1" });
const text = (text) => ({ content: [{ type: "text", text }] });
server.registerTool("echo", { description: "Echoes", inputSchema: { word: z.string() } }, ({ word }) => text([word, process.argv[2], process.env.MODE].join(" ")));
server.registerTool("judge", { inputSchema: { line: z.string() } }, ({ line }) => text(JSON.stringify({ decision: "block", reason: line })));
server.registerTool("fail", {}, () => ({ ...text("It broke"), isError: true }));
server.registerTool("die", {}, () => process.exit(3));
await server.connect(new StdioServerTransport());
`;
