import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { pythonHooksOf, superqodeOf } from "../../../testing/plugins.ts";
import { within } from "../../../testing/repository.ts";
import { ended, running, started } from "../../../testing/runtime.ts";
import { scratch } from "../../../testing/scratch.ts";
import { fnmatch } from "./fnmatch.ts";

const withPlugin = (files, options = {}) => running({ files: within(".superqode/plugins/p", files) }, options);
const DECISION =
  "from superqode.agent.hooks import HookDecision, DENY, MODIFY\nfrom superqode.tools.base import ToolResult\nimport os, sys, time";

test("all eleven points reach one process, with objects that are read by attribute", async () => {
  const call = { tool: "Edit", args: { file_path: "a", old_string: "b" } };
  const points: [string, string, string, string, object, unknown][] = [
    [
      "session_start",
      "prompt",
      "[ctx.session_id, ctx.model, ctx.working_directory.name, ctx.iteration, prompt]",
      "session.start",
      { firstPrompt: "a", model: "m", cwd: "/w", iteration: 2 },
      ["s", "m", "w", 2, "a"],
    ],
    ["user_prompt_submit", "prompt", "prompt", "prompt.submit", { text: "é😀" }, "é😀"],
    [
      "before_llm_call",
      "messages, tools",
      "[messages[0].content, tools]",
      "llm.before",
      { messages: [{ role: "user", content: "a" }], tools: [1] },
      ["a", [1]],
    ],
    [
      "after_llm_call",
      "response",
      "[response.content, response.usage]",
      "llm.after",
      { text: "a", usage: { input: 1 } },
      ["a", { input: 1 }],
    ],
    [
      "before_tool_call",
      "name, arguments",
      "[name, arguments]",
      "tool.before",
      call,
      ["edit", { path: "a", old_text: "b" }],
    ],
    ["permission_request", "**more", "more['name']", "permission.check", call, "edit"],
    [
      "after_tool_call",
      "name, arguments, result",
      "[result.success, result.error]",
      "tool.after",
      { ...call, status: "error", result: "No" },
      [false, "No"],
    ],
    [
      "after_turn_complete",
      "response, results",
      "[response.content, results[0].output]",
      "step.end",
      { response: "a", toolResults: ["b"] },
      ["a", "b"],
    ],
    ["before_compact", "count", "count", "compact.before", { tokens: 9, threshold: 8 }, 9],
    ["after_compact", "*all", "all", "compact.after", { tokens: 1, strategy: "prune" }, [1, [], "prune"]],
    [
      "stop",
      "final",
      "[final.content, final.stopped_reason]",
      "run.end",
      { response: "a", reason: "done" },
      ["a", "done"],
    ],
  ];
  const hooks = Object.fromEntries(
    points.map(([name, parameters, value]) => [name, `(ctx, ${parameters}): print("noise"); note(${value})`]),
  );
  const { runtime, read, codes, host } = await withPlugin(
    pythonHooksOf(
      "p",
      hooks,
      "import json, os\ndef note(value): open('heard', 'a').write(json.dumps([os.getpid(), value]) + '\\n')",
    ),
  );
  for (const [, , , point, payload] of points)
    expect((await runtime.emit(point, { ...payload, sessionId: "s" })).verdict).toBe("continue");
  const heard = read("heard")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([heard.map(([, value]) => value), new Set(heard.map(([pid]) => pid)).size, codes()]).toEqual([
    points.map((row) => row[5]),
    1,
    [],
  ]);
  expect(readdirSync(join(host.project, ".superqode/plugins/p"))).toEqual(["hooks.py", "plugin.json"]);
});

test("each answer and each failure of a handler has its verdict, and the process comes back after the worst", async () => {
  const cases = [
    ["None", { verdict: "continue" }],
    ["True", { verdict: "continue" }],
    ["'deny'", { verdict: "continue" }],
    ["False", { verdict: "block" }],
    ["{'n': 1}", { payload: { args: { n: 1 } } }],
    ["a.update(n=2)", { payload: { args: { n: 2 } } }],
    ["HookDecision(action=MODIFY, arguments={'n': 3})", { payload: { args: { n: 3 } } }],
    ["HookDecision(action=DENY, message='No')", { verdict: "block", reason: "No" }],
    ["HookDecision(action='ask')", { verdict: "continue" }],
    ["HookDecision(action='block')", { verdict: "ask" }],
    ["later()", { verdict: "block" }],
    ["1 / 0", { verdict: "ask", reason: expect.stringMatching(/ZeroDivisionError.*\(hooks\.py:\d+\)$/) }],
    ["input()", { verdict: "ask" }],
    ["sys.exit(0)", { verdict: "ask" }],
    ["os._exit(0)", { verdict: "ask", reason: expect.stringContaining("exited with 0") }],
    ["time.sleep(60)", { verdict: "ask", reason: expect.stringContaining("timed out") }],
    ["os.system('echo \\x01{}') or False", { verdict: "block" }],
  ];
  const plugin = pythonHooksOf(
    "p",
    { before_tool_call: "(ctx, name, a): return eval(a['code'])" },
    `${DECISION}\nasync def later(): return False`,
  );
  const { runtime } = await withPlugin(plugin, { timeouts: { hook: 2 } });
  const outcomes = await Promise.all(cases.map(([code]) => runtime.emit("tool.before", { tool: "t", args: { code } })));
  expect(outcomes).toMatchObject(cases.map(([, outcome]) => outcome));
});

test("a denial can stop a prompt or a compaction, or answer in a tool's place, and permission_request can allow", async () => {
  const hooks = {
    user_prompt_submit: "(): return False",
    before_compact: "(): return False",
    permission_request: "(): return True",
    before_tool_call: "(): return HookDecision(action=DENY, result=ToolResult(True, 'cached'))",
  };
  const execute = vi.fn();
  const { runtime } = await withPlugin(pythonHooksOf("p", hooks, DECISION), {
    tools: [{ name: "t", description: "", parameters: {}, execute }],
  });
  const verdicts = await Promise.all(
    ["prompt.submit", "compact.before", "permission.check"].map(async (point) => (await runtime.emit(point)).verdict),
  );
  expect([verdicts, await runtime.callTool({ tool: "t" }), execute.mock.calls]).toEqual([
    ["block", "block", "allow"],
    { status: "ok", output: "cached", context: [] },
    [],
  ]);
});

test("two plugins may both call their module hooks, and closing ends both", async () => {
  const plugin = (id) =>
    within(
      `.superqode/plugins/${id}`,
      pythonHooksOf(id, { before_tool_call: `(c, n, a): return {**a, '${id}': os.getpid()}` }, "import os"),
    );
  const { runtime } = await running({ files: { ...plugin("a"), ...plugin("b") } });
  const { a, b } = (await runtime.emit("tool.before", { tool: "t" })).payload.args;
  expect(a).not.toBe(b);
  await runtime.close();
  await Promise.all([a, b].map(ended));
});

const CODE = `
from typing import Literal, Optional
from superqode.providers.registry import ProviderCategory, ProviderDef, ProviderTier
from superqode.tools.base import Tool, ToolResult
calls = []
class WordCountTool(Tool):
    name, description, parameters, read_only = "word_count", "Counts", {"type": "object"}, True
    async def execute(self, args, ctx):
        calls.append(1)
        return ToolResult(bool(args), str(len(args.get("text", "").split())), error="No text")
def add(a: int, ctx, b: float = 1.5, tags: Optional[list[str]] = None, how: Literal["x"] = "x"):
    "Adds"
    return {"sum": a + b, "session": ctx.session_id}
def whole(args, ctx): raise ValueError(args["why"])
def greet(args, context): return f"Hello {args} in {context.root.name} after {len(calls)}"
def where(ctx): return ctx.session_id
def provider(): return ProviderDef("own", "Own", ProviderTier.TIER2, ProviderCategory.LOCAL, ["KEY"], "own/", "")
`;

test("tools, commands, providers, skills and injectors are found and run", async () => {
  const manifest = {
    name: "Helper",
    tools: [{ name: "word-count", path: "code_.py" }, { name: "add", path: "code_.py" }, { target: "code_.whole" }],
    commands: [
      { name: "/Greet", handler: "code_:greet", aliases: [":hi"] },
      { path: "code_.py", handler: "where" },
    ],
    providers: [{ path: "code_.py" }],
    skills: ["skills"],
    contextInjectors: [{ handler: "code_:where" }, { path: "long.md" }, { path: "long.md" }],
  };
  const files = {
    "code_.py": CODE,
    "long.md": "x".repeat(20_000),
    "skills/on.md": "Do it",
    "skills/off.md": "---\nenabled: false\n---\n",
  };
  const { runtime } = await withPlugin(superqodeOf("p", manifest, files));
  expect(await runtime.tools()).toMatchObject([
    { name: "word_count", readOnly: true },
    {
      name: "add",
      description: "Adds",
      parameters: {
        required: ["a"],
        properties: {
          a: { type: "integer" },
          b: { type: "number", default: 1.5 },
          tags: { anyOf: [{ type: "array", items: { type: "string" } }, { type: "null" }] },
          how: { enum: ["x"] },
        },
      },
    },
    { name: "whole" },
  ]);
  expect(await runtime.run("p", "word_count", { text: "a b" })).toEqual({ success: true, data: "2" });
  expect(await runtime.run("p", "word_count")).toEqual({ success: false, error: "No text\n0" });
  expect(await runtime.callTool({ tool: "add", args: { a: 1 }, sessionId: "s" })).toMatchObject({
    output: '{"sum": 2.5, "session": "s"}',
    data: { sum: 2.5 },
  });
  expect((await runtime.run("Helper", "whole", { why: "No" })).error).toMatch(/^ValueError: No/);
  expect(await runtime.runCommand(":hi", "you")).toMatchObject({
    kind: "output",
    text: expect.stringMatching(/^Hello you in plugport-test.* after 2$/),
  });
  expect((await runtime.runCommand("where", "", { sessionId: "s" })).text).toBe("s");
  expect(runtime).toMatchObject({
    skills: [{ name: "on", body: "Do it" }],
    providers: [{ id: "own", value: { tier: 2, env_vars: ["KEY"] } }],
  });
  expect((await runtime.emit("system.compose", { sessionId: "s" })).payload.system).toEqual([
    "# Extension: Helper\n\ns",
    `# Extension: Helper\n\n${"x".repeat(15_999)}`,
  ]);
});

test("the first rule that matches decides, with no Python, and a plugin that needs Python says so", async () => {
  const permission_rules = [
    { tool: "read", argument: "path", pattern: "*.example" },
    { tool: "read", argument: "file_path", pattern: "*.env*", action: "deny" },
    { tool: "ba?h", pattern: "git status", action: "allow" },
    { tool: "mcp_db_*", action: "DENY" },
  ];
  vi.stubEnv("PATH", scratch());
  const { runtime } = await running({
    files: {
      ".superqode/plugins/rules.json": { id: "rules", permission_rules },
      ...within(".superqode/plugins/p", pythonHooksOf("p", { stop: "(): pass" })),
    },
  });
  const calls = [
    ["Read", { file_path: "a/.env.example" }],
    ["read", { filePath: "a/.env" }],
    ["Bash", { command: "git status" }],
    ["bash", { command: "git status -s" }],
    ["mcp__db__drop", {}],
  ];
  const outcomes = await Promise.all(calls.map(([tool, args]) => runtime.emit("permission.check", { tool, args })));
  expect(outcomes.map(({ verdict }) => verdict)).toEqual(["continue", "block", "allow", "continue", "block"]);
  expect(runtime.diagnostics).toMatchObject([
    { code: "program-missing", message: "p has Python handlers, and python3 is not on the PATH." },
  ]);
});

test.each([
  [{ api_version: 2 }, /"api_version" is 2/],
  [{ requires_superqode: ">=0.3" }, /stands in for SuperQode 0\.2\.109/],
  [{ tools: [{ handler: "m:absent" }] }, /its tool m:absent cannot be loaded: AttributeError/],
  [{ tools: [{ path: "m.py" }] }, /does not show which tool/],
  [{ context_injectors: [{ path: "../../../secret" }] }, /is not in the plugin/],
])("with %j, nothing of the plugin runs, and doctor finds that by starting it", async (fault, message) => {
  const { runtime, host } = await running({
    files: {
      secret: "",
      ...within(".superqode/plugins/p", superqodeOf("p", { skills: ["s.md"], ...fault }, { "m.py": "", "s.md": "" })),
    },
  });
  expect([runtime.skills, runtime.diagnostics]).toMatchObject([[], [{ message: expect.stringMatching(message) }]]);
  expect(await host.doctor({ runtime: true })).toMatchObject({ ok: false, plugins: ["p"], started: [] });
});

test("the embedder can stand in for another version", async () => {
  const { host } = await withPlugin(superqodeOf("p", { requires_superqode: ">=0.3" }));
  expect((await started(host, { superqodeVersion: "0.3.1" })).plugins).toEqual(["p"]);
});

test("patterns match just as Python's do, and at once whatever they are", () => {
  const of = (units) => fc.array(fc.constantFrom(...units), { maxLength: 7 }).map((parts) => parts.join(""));
  const pairs = fc.sample(
    fc.tuple(
      of([...Array.from("ab*?[]!/\\😀"), "[ab]", "[!a]", "[a-c]"]),
      of(Array.from("abc]![/\\\n😀")).map((text) => Array.from(text).slice(0, 3).join("")),
    ),
    4000,
  );
  const script =
    "import sys, json, fnmatch; print(json.dumps([fnmatch.fnmatchcase(t, p) for p, t in json.loads(sys.stdin.buffer.read())]))";
  const expected = JSON.parse(
    execFileSync("python3", ["-W", "ignore", "-c", script], { input: JSON.stringify(pairs), encoding: "utf8" }),
  );
  expect(pairs.filter(([pattern, text], at) => fnmatch(pattern)(text) !== expected[at])).toEqual([]);
  expect([expected.includes(true), fnmatch(`${"*a".repeat(40)}b`)("a".repeat(100_000))]).toEqual([true, false]);
});

test("cancelling a tool at any moment of its answer leaves the runtime whole, and its own logging.py hides nothing", async () => {
  const files = { "t.py": "async def big(): return 'x' * 3_000_000", "logging.py": "" };
  const { runtime } = await withPlugin(superqodeOf("p", { tools: [{ path: "t.py" }] }, files));
  for (const ms of [1, 4, 8, 12, 16, 24]) {
    expect((await runtime.callTool({ tool: "big" })).output).toHaveLength(3_000_000);
    await runtime.callTool({ tool: "big", signal: AbortSignal.timeout(ms) });
  }
});
