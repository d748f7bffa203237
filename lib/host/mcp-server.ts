// A runtime's tools, commands and skills, for any MCP client. Every call passes the guards.
import packageJson from "../../package.json" with { type: "json" };
import { nameOf } from "../format/identity.ts";
import { isObject } from "../format/json/json-node.ts";
import { quote, truncate } from "../format/text.ts";
import { goesBy } from "./runtime/prompts.ts";
import type { LoadedPrompt, Ports, Runtime, ToolResult } from "./runtime/types.ts";
import * as sdk from "./vendor/mcp-sdk.ts";

const WATCH_MS = 1000;
const BRIEF_WAIT_MS = 10_000;
const PATIENCE_MS = 10 * 60 * 1000;

/** The runtime must have been started with `ports`, through which a guard's `ask` reaches the client's user. */
export function createMcpServer(): {
  ports: Ports;
  serve(runtime: Runtime, transport: sdk.Transport, ended: Promise<unknown>): Promise<void>;
} {
  let server: sdk.Server | undefined;
  const ask: Ports["ask"] = async ({ tool, args, reason = "" }, signal) => {
    if (!server?.getClientCapabilities()?.elicitation) throw new Error("this MCP client cannot ask its user.");
    const message = `${reason}\n\nLet ${tool} run with ${JSON.stringify(args)}?`.trim();
    const answer = await server.elicitInput(
      { message, requestedSchema: { type: "object", properties: {} } },
      { timeout: PATIENCE_MS, signal },
    );
    return answer.action === "accept";
  };

  async function serve(runtime: Runtime, transport: sdk.Transport, ended: Promise<unknown>): Promise<void> {
    const session = { sessionId: crypto.randomUUID() };
    // A client gives up on a server that is slow to answer, so what comes later is left out of the instructions.
    const texts = await Promise.all([
      soon(runtime.emit("system.compose", session).then(({ payload }) => payload.system)),
      soon(runtime.emit("session.start", { ...session, source: "startup" }).then(({ context }) => context)),
    ]);
    const capabilities = { tools: { listChanged: true }, prompts: { listChanged: true } };
    const instructions = texts.flat().join("\n\n") || undefined;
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
        const offered = promptsOf(runtime);
        const prompt = offered.get(params.name) ?? [...offered.values()].find((each) => goesBy(each, params.name));
        if (!prompt)
          throw new sdk.McpError(
            sdk.ErrorCode.InvalidParams,
            `No running plugin has the prompt ${quote(params.name)}.`,
          );
        const result = await runtime.runCommand(
          `${prompt.plugin}:${prompt.name}`,
          params.arguments?.arguments,
          session,
        );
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
    await soon(Promise.allSettled(underWay));
    await runtime.emit("session.end", { ...session, reason: "other" });
  }
  return { ports: { ask }, serve };
}

/** Empty if it takes too long. */
function soon<T>(work: Promise<T[]>): Promise<T[]> {
  return Promise.race([work, new Promise<T[]>((resolve) => setTimeout(resolve, BRIEF_WAIT_MS, []).unref())]);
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

function contentOf({ status, output, content, data, context: said, halt }: ToolResult): sdk.CallToolResult {
  const context = halt === undefined ? said : [...said, `A hook asks you to stop now: ${halt}`];
  const text = (each: string): object => ({ type: "text", text: each });
  return sdk.CallToolResultSchema.parse({
    content: [...(content ?? [text(output)]), ...context.map(text)],
    isError: status !== "ok",
    // Some clients show this alone, and the context would be lost.
    ...(isObject(data) && status === "ok" && context.length === 0 && { structuredContent: data }),
  });
}
