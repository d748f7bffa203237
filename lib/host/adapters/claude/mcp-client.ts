import { resolve } from "node:path";
import packageJson from "../../../../package.json" with { type: "json" };
import { errorMessage } from "../../../format/errors.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { argumentsOf, environmentOf } from "../../../format/plugin/command-line.ts";
import { quote } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import { timerMs, type Lifetime } from "../../runtime/lifetime.ts";
import { asText } from "../../runtime/parts.ts";
import type { ToolOutput } from "../../runtime/points.ts";
import type { Timeouts, ToolDefinition } from "../../runtime/types.ts";
import * as sdk from "../../vendor/mcp-sdk.ts";
import { childTransport } from "./mcp-stdio.ts";
import { expandAll, makeDataFolder, maskSecrets, variablesOf, type Places } from "./variables.ts";

export interface Connection {
  tools(): Promise<ToolDefinition[]>;
  call(tool: string, args: JsonObject, signal: AbortSignal): Promise<ToolOutput>;
}

const MOST_PAGES = 100;

export async function connect(
  declaration: JsonNode,
  places: Places,
  lifetime: Lifetime,
  timeouts: Timeouts,
  { onLost, onNewTools }: { onLost: () => void; onNewTools: () => void },
): Promise<Connection> {
  lifetime.signal.throwIfAborted();
  const transport = transportOf(declaration, places, lifetime);
  const client = new sdk.Client({ name: "plugport", version: packageJson.version });
  async function explained(error: unknown): Promise<never> {
    const message = maskSecrets(transport.lastWords?.() ?? errorMessage(error), places);
    // Only a new connection helps when a remote server has gone, or has forgotten the session.
    const isLost = error instanceof sdk.StreamableHTTPError || error instanceof TypeError;
    if (isLost) await client.close();
    throw Object.assign(new Error(message), { isUndelivered: isLost && "code" in error && error.code === 404 });
  }
  const starting = { timeout: timerMs(timeouts.start) };
  await lifetime
    .within(timeouts.start, () => client.connect(transport, starting))
    .catch((error: unknown) => explained(error).finally(() => client.close()));
  lifetime.onEnd(() => client.close());
  Object.assign(client, { onclose: onLost });

  let listed: Promise<ToolDefinition[]> | undefined;
  client.setNotificationHandler(sdk.ToolListChangedNotificationSchema, () => {
    listed = undefined;
    onNewTools();
  });
  async function list(): Promise<ToolDefinition[]> {
    const tools: ToolDefinition[] = [];
    let cursor: string | undefined;
    for (let page = 0; client.getServerCapabilities()?.tools && page < MOST_PAGES && (page === 0 || cursor); page++) {
      const answer = await client.listTools({ cursor }, starting);
      for (const { name, description = "", inputSchema, annotations } of answer.tools)
        tools.push({ name, description, parameters: inputSchema, readOnly: annotations?.readOnlyHint });
      cursor = answer.nextCursor;
    }
    return tools;
  }

  return {
    tools: () => (listed ??= list().catch((error: unknown) => ((listed = undefined), explained(error)))),
    async call(name, args, signal) {
      const request = { method: "tools/call", params: { name, arguments: args } };
      const { content, structuredContent, isError } = await client
        .request(request, sdk.CallToolResultSchema, { signal, timeout: timerMs(timeouts.tool) })
        .catch(explained);
      const texts = content.flatMap((item) => (item.type === "text" ? item.text : []));
      return {
        output: texts.length > 0 ? texts.join("\n") : asText(structuredContent),
        failed: isError,
        ...(structuredContent && { data: structuredContent }),
        ...(texts.length < content.length && { content }),
      };
    },
  };
}

function transportOf(
  declaration: JsonNode,
  places: Places,
  lifetime: Lifetime,
): sdk.Transport & { lastWords?: () => string | undefined } {
  const [inherited, missing] = [sharedEnvironment(), new Set<string>()];
  const expand = (text: string): string => expandAll(text, places, inherited, missing);
  const expandEach = (entries: [string, string][]): Record<string, string> =>
    Object.fromEntries(entries.map(([name, value]) => [name, expand(value)]));
  const [program, ...args] = [...declaration.get("command").texts(), ...argumentsOf(declaration)].map(expand);
  const own = expandEach(Object.entries(environmentOf(declaration)));
  const headers = expandEach(
    declaration
      .get("headers")
      .entries()
      .map(([name, { value }]) => [name, asText(value)]),
  );
  const [url, cwd] = ["url", "cwd"].map((key) => expand(declaration.get(key).text ?? ""));
  if (missing.size > 0)
    throw new Error(
      `it needs the ${missing.size > 1 ? "variables" : "variable"} ${[...missing].join(", ")}, which nothing sets`,
    );

  const type = declaration.get("type").text?.toLowerCase();
  if (program && declaration.get("command").exists) {
    makeDataFolder(places);
    const env = { ...inherited, ...own, ...variablesOf(places), PLUGPORT_MCP_CHILD: "1" };
    // Codex starts a relative command from the plugin's folder.
    const path = /^\.\.?\//.test(program) ? resolve(places.root, program) : program;
    return childTransport(
      { program: path, args, env, cwd: cwd ? resolve(places.root, cwd) : places.project },
      lifetime.processes,
    );
  }
  const address = URL.parse(url ?? "");
  if (!address || !/^https?:$/.test(address.protocol))
    throw new Error(`it has no command, and ${quote(declaration.get("url").value)} is not an http address`);
  if (Object.values(headers).some((value) => /[\r\n\0]/.test(value)))
    throw new Error("one of its headers holds a line break");
  if (address.username || address.password) {
    const login = decodeURIComponent(`${address.username}:${address.password}`);
    headers.authorization ??= `Basic ${Buffer.from(login).toString("base64")}`;
    Object.assign(address, { username: "", password: "" });
  }
  const options = { requestInit: { headers, redirect: "error" as const } };
  return type === "sse"
    ? new sdk.SSEClientTransport(address, options)
    : new sdk.StreamableHTTPClientTransport(address, options);
}
