import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test, vi } from "vitest";
import { serveOnLoopback } from "../../../testing/loopback.ts";
import { MCP_SERVER } from "../../../testing/plugins.ts";
import { guardOf } from "../../../testing/repository.ts";
import { ended, running } from "../../../testing/runtime.ts";

const NODE = { command: "node", args: ["${PLUGIN_ROOT}/server.mjs", "${UNSET:-plain}"], env: { MODE: "${CHOSEN}" } };
const serving = (server: object = NODE, more = {}) => ({
  ".mcp.json": { mcpServers: { db: server } },
  "server.mjs": MCP_SERVER,
  ...more,
});

test("a server starts when its first tool is called, and namesakes in two plugins stay apart", async () => {
  vi.stubEnv("CHOSEN", "fast");
  const guard = guardOf(["! grep -q secret || exit 2"], "mcp__plugin_a_db__.*");
  const { runtime, has, read } = await running({ linked: { a: serving(NODE, guard), b: serving() } });
  expect(has("started")).toBe(false);
  expect(await runtime.callTool({ tool: "a_db_echo", args: { word: "hi" } })).toMatchObject({
    status: "ok",
    output: "hi plain fast",
  });
  expect(read("started").trim().split("\n")).toHaveLength(1);
  expect((await runtime.run("a", "echo", { word: "secret" })).success).toBe(false);
  expect(await runtime.run("b", "echo", { word: "secret" })).toEqual({ success: true, data: "secret plain fast" });
  expect(await runtime.run("b", "fail")).toEqual({ success: false, error: "It broke" });
  expect(await runtime.tools()).toContainEqual(
    expect.objectContaining({ plugin: "direct/b", name: "b_db_echo", description: "Echoes" }),
  );
});

test("a server that dies fails its call and is started again, and closing ends all under its launcher", async () => {
  const launcher = `(trap '' TERM; exec sleep 60) & echo $! > stubborn; node "$CLAUDE_PLUGIN_ROOT/server.mjs"`;
  const { runtime, pidIn } = await running({ linked: { a: serving({ command: "sh", args: ["-c", launcher] }) } });
  expect(await runtime.run("a", "die")).toEqual({ success: false, error: "it exited with 3" });
  await ended(await pidIn("stubborn"));
  expect((await runtime.run("a", "echo", { word: "back" })).data).toMatch(/^back/);
  await runtime.close();
  await ended(await pidIn("stubborn"));
});

test("a variable that nothing sets is reported before launch, and three failed starts are the last", async () => {
  const broken = { command: "sh", args: ["-c", "echo . >> tries; echo No database >&2; exit 1"] };
  const { runtime, has, read } = await running({ linked: { a: serving(), b: serving(broken) } });
  for (let count = 0; count < 5; count++) expect(await runtime.tools()).toEqual([]);
  expect([has("started"), read("tries")]).toEqual([false, ".\n.\n.\n"]);
  expect(runtime.diagnostics.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      "The MCP server db of direct/a did not start: it needs the variable CHOSEN, which nothing sets.",
      "The MCP server db of direct/b did not start: it exited with 1: No database.",
    ]),
  );
});

test("an mcp_tool hook calls its own plugin's server", async () => {
  vi.stubEnv("CHOSEN", "");
  const hook = (tool) => ({ type: "mcp_tool", server: "db", tool, input: { line: "Not ${tool_input.command}" } });
  const { runtime } = await running({
    linked: {
      a: serving(NODE, {
        "hooks/hooks.json": { PreToolUse: ["judge", "fail"].map((tool) => ({ matcher: tool, hooks: [hook(tool)] })) },
      }),
    },
  });
  expect(await runtime.emit("tool.before", { tool: "judge", args: { command: "ls" } })).toMatchObject({
    verdict: "block",
    reason: "Not ls",
  });
  expect((await runtime.emit("tool.before", { tool: "fail" })).verdict).toBe("ask");
});

test("a server over HTTP gets its headers or its login, and a lost session is begun again", async () => {
  let forgets = 0;
  const { url } = await serveOnLoopback((request, response) => {
    if (request.method === "POST" && forgets-- > 0) return void response.writeHead(404).end();
    const server = new McpServer({ name: "s", version: "1" });
    server.registerTool("who", {}, () => ({ content: [{ type: "text", text: request.headers.authorization }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  vi.stubEnv("KEY", "k");
  const { runtime } = await running({
    linked: {
      a: serving({ type: "http", url, headers: { authorization: "Bearer ${KEY}" } }),
      b: serving({ url: url.replace("//", "//me:${KEY}@") }),
    },
  });
  expect(await runtime.run("a", "who")).toEqual({ success: true, data: "Bearer k" });
  forgets = 1;
  expect((await runtime.run("a", "who")).success).toBe(true);
  expect((await runtime.run("b", "who")).data).toBe(`Basic ${btoa("me:k")}`);
});
