import { once } from "node:events";
import { PlugportError } from "../../format/errors.ts";
import { createMcpServer } from "../../host/mcp-server.ts";
import { StdioServerTransport } from "../../host/vendor/mcp-sdk.ts";
import { withRuntime, type RuntimeFlags } from "../open-runtime.ts";
import { reserveOutput } from "../terminal.ts";

export async function mcp(flags: RuntimeFlags): Promise<void> {
  if (process.env.PLUGPORT_MCP_CHILD)
    throw new PlugportError(
      "mcp-loop",
      "A plugin's MCP server is `plugport mcp`, which would start itself without end.",
      "Remove that server from the plugin.",
    );
  const server = createMcpServer();
  await withRuntime({ ...flags, json: false }, server.ports, async (runtime) => {
    const ended = once(process.stdin, "end");
    await server.serve(runtime, new StdioServerTransport(process.stdin, reserveOutput()), ended);
  });
}
