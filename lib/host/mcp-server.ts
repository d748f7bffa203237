// A runtime's tools, commands and skills, for any MCP client. Every call passes the guards.
import packageJson from "../../package.json" with { type: "json" };
import { errorMessage } from "../format/errors.ts";
import { nameOf } from "../format/identity.ts";
import { isObject } from "../format/json/json-node.ts";
import { truncate } from "../format/text.ts";
import type { LoadedPrompt, Ports, Runtime, ToolResult } from "./runtime/types.ts";
import * as sdk from "./vendor/mcp-sdk.ts";

const WATCH_MS = 1000;
const PATIENCE_MS = 10 * 60 * 1000;

/** The runtime must have been started with `ports`, through which a guard's `ask` reaches the client's user. */
export function createMcpServer(): {
  ports: Ports;
  serve(runtime: Runtime, transport: sdk.Transport, ended: Promise<unknown>): Promise<void>;
} {
  let server: sdk.Server | undefined;
  const ask: Ports["ask"] = async ({ tool, args, reason = "" }) => {
    if (!server?.getClientCapabilities()?.elicitation) throw new Error("this MCP client cannot ask its user.");
    const message = `${reason}\n\nLet ${tool} run with ${JSON.stringify(args)}?`.trim();
    const answer = await server.elicitInput(
      { message, requestedSchema: { type: "object", properties: {} } },
      { timeout: PATIENCE_MS },
    );
    return answer.action === "accept";
  };

  async function serve(runtime: Runtime, transport: sdk.Transport, ended: Promise<unknown>): Promise<void> {
    const session = { sessionId: crypto.randomUUID() };
    const { context } = await runtime.emit("session.start", { ...session, source: "startup" });
    const { system } = (await runtime.emit("system.compose", session)).payload;
    const capabilities = { tools: { listChanged: true }, prompts: { listChanged: true } };
    const instructions = [...system, ...context].join("\n\n") || undefined;
    const own = (server = new sdk.Server(
      { name: "plugport", version: packageJson.version },
      { capabilities, instructions },
    ));
    const underWay = new Set<Promise<unknown>>();

    /** A plugin that is disabled in another terminal is gone by the next request. */
    async function refresh(): Promise<void> {
      if (await runtime.refresh()) await Promise.allSettled([own.sendToolListChanged(), own.sendPromptListChanged()]);
    }
    function answer<T>(work: () => T | Promise<T>): Promise<T> {
      const result = refresh().then(work);
      underWay.add(result);
      return result.finally(() => underWay.delete(result));
    }

    own.setRequestHandler(sdk.ListToolsRequestSchema, () =>
      answer(async () => ({
        tools: (await runtime.tools()).map(({ name, description, parameters, readOnly }) => ({
          name,
          description,
          inputSchema: { ...parameters, type: "object" as const },
          ...(readOnly && { annotations: { readOnlyHint: true } }),
        })),
      })),
    );
    own.setRequestHandler(sdk.CallToolRequestSchema, ({ params }, { signal }) =>
      answer(async () =>
        contentOf(await runtime.callTool({ ...session, tool: params.name, args: params.arguments, signal })),
      ),
    );
    own.setRequestHandler(sdk.ListPromptsRequestSchema, () =>
      answer(() => ({
        prompts: Array.from(promptsOf(runtime), ([name, { description, frontMatter }]) => {
          const hint = [frontMatter["argument-hint"] ?? "What to pass to it"].flat().map(String).join(" ");
          return {
            name,
            description,
            arguments: [{ name: "arguments", description: truncate(hint, 200), required: false }],
          };
        }),
      })),
    );
    own.setRequestHandler(sdk.GetPromptRequestSchema, ({ params }) =>
      answer(async () => {
        const result = await runtime
          .runCommand(params.name, params.arguments?.arguments, session)
          .catch((error: unknown) => {
            throw new sdk.McpError(sdk.ErrorCode.InvalidParams, errorMessage(error));
          });
        if (result.status !== "ok") throw new sdk.McpError(sdk.ErrorCode.InvalidRequest, result.text);
        return {
          messages: [result.text, ...result.context].map((text) => ({
            role: "user" as const,
            content: { type: "text" as const, text },
          })),
        };
      }),
    );

    // A failure here comes back with the next request.
    const watch = setInterval(() => void refresh().catch(() => {}), WATCH_MS);
    await own.connect(transport);
    await ended.finally(() => clearInterval(watch));
    // A client may write its requests and close its end at once.
    await Promise.race([
      Promise.allSettled(underWay),
      new Promise((resolve) => setTimeout(resolve, 5 * WATCH_MS).unref()),
    ]);
    await runtime.emit("session.end", { ...session, reason: "other" });
  }
  return { ports: { ask }, serve };
}

/** A name that is taken gets its plugin's before it. */
function promptsOf({ commands, skills }: Runtime): Map<string, LoadedPrompt> {
  const prompts = new Map<string, LoadedPrompt>();
  for (const prompt of [...commands, ...skills].filter(
    ({ frontMatter }) => frontMatter["user-invocable"] !== "false",
  )) {
    const name = [prompt.name, `${nameOf(prompt.plugin)}:${prompt.name}`].find((each) => !prompts.has(each));
    if (name !== undefined) prompts.set(name, prompt);
  }
  return prompts;
}

function contentOf({ status, output, content, data, context }: ToolResult): sdk.CallToolResult {
  const text = (each: string): object => ({ type: "text", text: each });
  return sdk.CallToolResultSchema.parse({
    content: [...(content ?? [text(output)]), ...context.map(text)],
    isError: status !== "ok",
    // Some clients show this alone, and the context would be lost.
    ...(isObject(data) && status === "ok" && context.length === 0 && { structuredContent: data }),
  });
}
