// A plugin's MCP server. It is started when it is first used, and again after it has died.
import { errorMessage } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { Placed, Server, Services, Tool } from "../../runtime/adapter.ts";
import type { ToolOutput } from "../../runtime/points.ts";
import { mcpName } from "../../runtime/vocabulary.ts";
import type { Connection } from "./mcp-client.ts";
import type { Places } from "./variables.ts";

export interface DeclaredServer extends Server {
  call(tool: string, args: JsonObject, signal: AbortSignal): Promise<ToolOutput>;
}

const MOST_FAILED_STARTS = 3;

export function declareServer(
  { timeouts, onNewTools }: Services,
  { id, plugin: { name: plugin }, lifetime }: Placed,
  places: Places,
  { name, declaration }: { name: string; declaration: unknown },
): DeclaredServer {
  let current: Promise<Connection> | undefined;
  let failures = 0;

  async function start(): Promise<Connection> {
    try {
      const { connect } = await import("./mcp-client.ts");
      const connection = await connect(JsonNode.of(declaration, ""), places, lifetime, timeouts, {
        onLost: () => (current = undefined),
        onNewTools,
      });
      failures = 0;
      return connection;
    } catch (error) {
      const isBroken = ++failures >= MOST_FAILED_STARTS;
      if (!isBroken) current = undefined;
      const end = isBroken ? ` That is ${failures} times in a row, so it is not tried again.` : "";
      throw new Error(
        `The MCP server ${name} of ${id} did not start: ${errorMessage(error).replace(/\.$/, "")}.${end}`,
        { cause: error },
      );
    }
  }
  const connection = (): Promise<Connection> => (current ??= start());
  const send: DeclaredServer["call"] = async (tool, args, signal) => (await connection()).call(tool, args, signal);
  const call: DeclaredServer["call"] = (...request) =>
    send(...request).catch((error: unknown) =>
      isObject(error) && error.isUndelivered ? send(...request) : Promise.reject(error),
    );

  return {
    plugin,
    name,
    call,
    async tools() {
      return (await (await connection()).tools()).map(({ name: tool, ...definition }): Tool => {
        const mcp = { plugin, server: name, tool };
        const execute: Tool["execute"] = (args, { signal }) => call(tool, args, signal);
        return {
          ...definition,
          name: mcpName(mcp),
          shortNames: [tool, `${name}_${tool}`, `mcp__${name}__${tool}`],
          mcp,
          execute,
        };
      });
    },
  };
}
