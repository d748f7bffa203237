import { expect, test, vi } from "vitest";
import { words } from "../../../format/text.ts";
import { kodineOf } from "../../../testing/plugins.ts";
import { writeFiles } from "../../../testing/repository.ts";
import { running, started } from "../../../testing/runtime.ts";

const withFile = (code: string, options = {}, name = "p.ts") =>
  running({ files: { [`.kodine/plugins/${name}`]: code } }, options);

test("a plugin gets its project, and its log goes to the port", async () => {
  const log = vi.fn();
  const code = `import type { Plugin } from "@kodine-ai/plugin";
    export const P: Plugin = async ({ project, directory, worktree, client }) => {
      await client.app.log({ body: { service: "s", level: "warn", message: "Up", extra: { project, directory, worktree } } });
    };
    export const helper = () => [], VERSION = 1;
    export class Helper {}`;
  const { host, runtime, codes } = await withFile(code, { ports: { log } });
  const [directory, worktree] = [host.project, host.project];
  expect([runtime.plugins, codes()]).toEqual([["p"], []]);
  expect(log.mock.calls).toMatchObject([
    [
      {
        plugin: "p",
        level: "warn",
        message: "Up",
        extra: { service: "s", project: { worktree }, directory, worktree },
      },
    ],
  ]);
});

test("a missing port and an unknown route are errors to the plugin, and diagnostics to the embedder", async () => {
  const calls = `[ctx.client.tui.showToast({ body: { message: "a" } }), ctx.client.session.messages({ path: { id: "s" } }), ctx.client.pty.list()]`;
  const { runtime, codes } = await withFile(
    kodineOf(
      `{ tool: { t: { execute: async () => (await Promise.all(${calls})).map((r) => r.response.status).join() } } }`,
    ),
  );
  expect([(await runtime.run("p", "t")).data, codes().toSorted()]).toEqual([
    "501,501,501",
    ["missing-port", "missing-port", "unsupported-route"],
  ]);
});

test("the supplied package reaches plain modules, CommonJS and the files that they import, and an edit is read afresh", async () => {
  const tool = (word) => `{ tool: { ${word}: tool({ description: "", args: {}, execute: () => "${word}" }) } }`;
  const { runtime, host } = await running({
    files: {
      ".kodine/package.json": { type: "module" },
      ".kodine/plugins/a.js": `export { P } from "./lib/inner.js";`,
      ".kodine/plugins/lib/inner.js": kodineOf(tool("a"), `import { tool } from "@opencode-ai/plugin";`),
      ".kodine/plugins/b.cjs": `const { tool } = require("@kodine-ai/plugin"); module.exports = () => (${tool("b")});`,
      ".kodine/plugins/c.mjs": `\uFEFFimport { tool } from "@kodine-ai/plugin";\r\nexport default { id: "c", server: () => (${tool("c")}) }; export const no = () => { throw 1; };`,
      ".kodine/tools/math.ts": `export default { execute: () => "" }; export const add = { execute: () => "" };`,
    },
  });
  expect((await runtime.tools()).map(({ name }) => name).toSorted()).toEqual(["a", "b", "c", "math", "math_add"]);
  writeFiles(host.project, { ".kodine/plugins/c.mjs": kodineOf(tool("d"), "const tool = (t) => t;") });
  expect((await (await started(host)).run("c", "d")).data).toBe("d");
});

test("a tool's arguments are described and checked, whether Zod or JSON Schema gives them", async () => {
  const code = kodineOf(
    `{ tool: {
      greet: tool({ description: "Greets", args: { who: tool.schema.string().describe("Whom"), times: tool.schema.number().default(2) },
        execute: (args, context) => (context.metadata({ title: "T" }), args.who.repeat(args.times) + context.directory) }),
      plain: { description: "", args: { n: { type: "integer" }, o: { type: "string", optional: true }, old: z3.string().optional() }, execute: ({ n }) => ({ output: "" + n, metadata: { n } }) },
      careful: { execute: async (_, { ask }) => (await ask({ permission: "net", patterns: ["a"] }), "went") },
    } }`,
    `import { tool } from "@kodine-ai/plugin"; import { z as z3 } from "${process.cwd()}/node_modules/zod/v3/index.js";`,
  );
  const ask = vi.fn(() => false);
  const { runtime, host } = await withFile(code, { ports: { ask } });
  const [greet, plain] = await runtime.tools();
  expect(greet.parameters).toEqual({
    type: "object",
    properties: { who: { type: "string", description: "Whom" }, times: { type: "number", default: 2 } },
    required: ["who"],
  });
  expect(plain.parameters.required).toEqual(["n"]);
  expect(await runtime.callTool({ tool: "greet", args: { who: "a" } })).toMatchObject({
    output: `aa${host.project}`,
    title: "T",
  });
  expect(await runtime.callTool({ tool: "plain", args: { n: 1 } })).toMatchObject({ output: "1", metadata: { n: 1 } });
  for (const args of [{ n: "1" }, { n: 1, old: 2 }])
    expect((await runtime.run("p", "plain", args)).error).toMatch(/not valid\. (n|old):/);
  expect([(await runtime.run("p", "careful")).success, ask.mock.lastCall[0]]).toMatchObject([false, { tool: "net" }]);
});

test.each([
  [
    "tool.execute.before",
    `if (o.args.filePath === ".env") throw new Error("Secret")`,
    "tool.before",
    { tool: "Read", args: { file_path: ".env" } },
    { verdict: "block", reason: "Secret", plugin: "p" },
  ],
  [
    "tool.execute.before",
    `o.args = { command: i.tool + i.callID }`,
    "tool.before",
    { tool: "Bash", callId: "1" },
    { payload: { args: { command: "bash1" } } },
  ],
  [
    "tool.execute.after",
    `o.title = o.output`,
    "tool.after",
    { result: "a" },
    { payload: { result: { output: "a", title: "a" } } },
  ],
  [
    "permission.ask",
    `if (i.patterns[0] === "rm" && o.status === "allow") o.status = "ask"`,
    "permission.check",
    { tool: "bash", args: { command: "rm" }, verdict: "continue" },
    { verdict: "ask" },
  ],
  ["permission.ask", `o.status = o.status`, "permission.check", { verdict: "continue" }, { verdict: "continue" }],
  ["permission.ask", `o.status = "allow"`, "permission.check", {}, { verdict: "allow" }],
  ["permission.ask", ``, "permission.check", { verdict: "ask" }, { verdict: "continue" }],
  ["permission.ask", `o.status = "deny"`, "permission.check", {}, { verdict: "block" }],
  ["permission.ask", `o.status = "denied"`, "permission.check", {}, { verdict: "ask" }],
  ["shell.env", `o.env.AT = i.cwd`, "shell.env", { cwd: "/a" }, { payload: { env: { AT: "/a" } } }],
  ["shell.env", `throw 1`, "shell.env", {}, { verdict: "continue", failures: [{ plugin: "p" }] }],
  [
    "experimental.session.compacting",
    `o.context.push("b")`,
    "compact.before",
    { context: ["a"] },
    { payload: { context: ["a", "b"] } },
  ],
  [
    "experimental.session.compacting",
    `o.context.push("b"); o.prompt = "c"`,
    "compact.before",
    {},
    { payload: { context: [], prompt: "c" } },
  ],
  [
    "experimental.compaction.autocontinue",
    `o.enabled = false`,
    "compact.after",
    {},
    { payload: { autoContinue: false } },
  ],
  [
    "chat.message",
    `o.parts[0].text += o.message.sessionID`,
    "prompt.submit",
    { text: "a", sessionId: "s" },
    { payload: { text: "as" } },
  ],
  [
    "command.execute.before",
    `o.parts.push({ type: "text", text: i.arguments })`,
    "command.before",
    { name: "c", arguments: "a" },
    { payload: { parts: [{ text: "a" }] } },
  ],
  [
    "experimental.chat.system.transform",
    `o.system.unshift("a")`,
    "system.compose",
    { system: ["b"] },
    { payload: { system: ["a", "b"] } },
  ],
  [
    "tool.definition",
    `o.description += i.toolID`,
    "tool.describe",
    { name: "t", description: "a" },
    { payload: { description: "at" } },
  ],
  [
    "chat.params",
    `o.temperature = 0`,
    "llm.before",
    { params: { topP: 1 } },
    { payload: { params: { topP: 1, temperature: 0 } } },
  ],
  ["chat.headers", `o.headers.a = i.model.modelID`, "llm.before", { model: "m" }, { payload: { headers: { a: "m" } } }],
  [
    "experimental.chat.messages.transform",
    `o.messages.shift(); o.messages[0].parts[0].state.output = "c"`,
    "llm.before",
    {
      messages: [
        { role: "user", content: "a" },
        { role: "tool", content: "b", toolCallId: "1" },
      ],
    },
    { payload: { messages: [{ role: "tool", content: "c", toolCallId: "1" }] } },
  ],
  ["experimental.text.complete", `o.text += "!"`, "llm.after", { text: "a" }, { payload: { text: "a!" } }],
  [
    "experimental.provider.small_model",
    `o.model = i.provider`,
    "experimental.provider.small_model",
    { provider: "a" },
    { payload: { model: "a" } },
  ],
  ["config", `i.theme = "dark"`, "config.load", {}, { payload: { config: { theme: "dark" } } }],
])("%s can do: %s", async (hook, body, point, payload, outcome) => {
  const { runtime } = await withFile(kodineOf(`{ "${hook}": async (i, o) => { ${body}; } }`));
  expect(await runtime.emit(point, payload)).toMatchObject(outcome);
});

const LISTENER = kodineOf(
  `{ event: ({ event }) => { heard.push(event); }, tool: { heard: { execute: () => ({ heard: heard.splice(0) }) } },
    ...Object.fromEntries(["shell.env", "tool.execute.before", "tool.execute.after"].map((type) => [type, (input) => { if (input.tool !== "heard") heard.push({ type }); }])) }`,
  "const heard = [];",
);

test("all 28 events are heard by their own names", async () => {
  const names =
    words(`command.executed file.edited file.watcher.updated installation.updated lsp.client.diagnostics lsp.updated
    message.part.removed message.part.updated message.removed message.updated permission.asked permission.replied server.connected
    session.created session.compacted session.deleted session.diff session.error session.idle session.status session.updated
    todo.updated shell.env tool.execute.after tool.execute.before tui.prompt.append tui.command.execute tui.toast.show`);
  const { runtime } = await withFile(LISTENER);
  for (const name of names) await runtime.emit(name, {});
  expect([names.length, new Set((await runtime.run("p", "heard")).data.heard.map(({ type }) => type))]).toEqual([
    28,
    new Set(names),
  ]);
});

test("events follow from an agent's points, and from another plugin's failure", async () => {
  const { runtime } = await running({
    files: { ".kodine/plugins/p.js": LISTENER, ".kodine/plugins/q.js": "Bun.file('a');" },
  });
  await runtime.emit("session.start", { sessionId: "s" });
  await runtime.emit("prompt.submit", { text: "hi" });
  await runtime.emit("tool.after", { tool: "Edit", args: { file_path: "a" }, result: "ok" });
  await runtime.emit("file.changed", { path: "a", byAgent: true });
  await runtime.emit("run.end", { sessionId: "s" });
  await runtime.emit("session.end", { reason: "logout" });
  expect((await runtime.run("p", "heard")).data.heard).toMatchObject([
    { type: "server.connected" },
    { type: "session.error", properties: { error: { data: { message: expect.stringContaining("needs Bun") } } } },
    { type: "session.created", properties: { info: { id: "s" } } },
    { type: "message.updated", properties: { info: { role: "user" } } },
    { type: "message.part.updated", properties: { part: { text: "hi" } } },
    { type: "session.status", properties: { status: { type: "busy" } } },
    { type: "tool.execute.after" },
    {
      type: "message.part.updated",
      properties: { part: { tool: "edit", state: { status: "completed", metadata: { filePath: "a" } } } },
    },
    { type: "file.edited", properties: { file: "a" } },
    { type: "file.watcher.updated" },
    { type: "session.status" },
    { type: "session.idle", properties: { sessionID: "s" } },
  ]);
});

test("a hook can prompt from inside a prompt, and one that never stops is stopped", async () => {
  const stored = [];
  const messages = { list: () => stored, add: (_, { content }) => stored.push({ role: "user", content }) };
  const hook = `async ({ sessionID }, { parts: [{ text }] }) => { if (text !== "inner") await ctx.client.session.prompt({ path: { id: sessionID }, body: { noReply: true, parts: [{ type: "text", text: text === "loop" ? text : "inner" }] } }); }`;
  const { runtime, codes } = await withFile(kodineOf(`{ "chat.message": ${hook} }`), { ports: { messages } });
  await runtime.emit("prompt.submit", { text: "outer", sessionId: "s" });
  expect(stored).toEqual([{ role: "user", content: "inner" }]);
  await runtime.emit("prompt.submit", { text: "loop", sessionId: "s" });
  expect([stored.length, codes()]).toEqual([9, ["too-deep"]]);
});

test("the config hook adds commands and agents, and auth and provider objects reach the embedder", async () => {
  const config = `(c) => { c.command.hi = { template: c.word + options.mark + " $1", description: "D" }; c.agent = { a: { prompt: "P" } }; }`;
  const { runtime } = await running({
    home: { ".config/kodine/kodine.json": { word: "Hello", command: { mine: {} } } },
    files: {
      "kodine.json": { plugin: [["./p.js", { mark: "," }]] },
      "p.js": kodineOf(`{ config: ${config}, auth: { provider: "x", loader: () => 1 } }`),
    },
  });
  expect(runtime).toMatchObject({
    commands: [{ name: "hi", description: "D" }],
    agents: [{ name: "a", body: "P" }],
    providers: [{ id: "x", kind: "auth" }],
  });
  expect([await runtime.run("p", "hi", {}, ["you"]), runtime.providers[0].value.loader()]).toEqual([
    { success: true, data: "Hello, you" },
    1,
  ]);
});

test("a misspelt hook, and a Kodine that it does not fit, are reported", async () => {
  const { runtime } = await running({
    files: { ".kodine/plugins/p.js": kodineOf(`{ "tool.execute.befor"() {} }`) },
    linked: {
      q: {
        "package.json": { engines: { opencode: ">=9" }, devDependencies: { "@opencode-ai/plugin": "*" } },
        "index.js": "",
      },
    },
  });
  expect(runtime.diagnostics).toMatchObject([
    { code: "requirement-unmet" },
    { hint: 'Did you mean "tool.execute.before"?' },
  ]);
});
