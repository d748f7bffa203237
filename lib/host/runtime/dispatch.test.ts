import { expect, test, vi } from "vitest";
import { downcityOf, hooksOf, kodineOf, pythonHooksOf, says, superqodeOf } from "../../testing/plugins.ts";
import { guardOf, within } from "../../testing/repository.ts";
import { running } from "../../testing/runtime.ts";

const appends = {
  files: {
    ".kodine/plugins/k.js": kodineOf(`{ "tool.execute.before": (_, { args }) => { args.filePath += "k"; } }`),
    ...within(
      ".superqode/plugins/s",
      pythonHooksOf("s", { before_tool_call: "(ctx, name, a): return {'path': a['path'] + 's'}" }),
    ),
  },
  linked: {
    d: downcityOf(
      `{ name: "d", hooks: { pipeline: { "tool.before": [({ value }) => ({ args: { filePath: value.args.filePath + "d" } })] } } }`,
    ),
    c: guardOf(
      [
        `node -p 'JSON.stringify({ tool_input: { file_path: JSON.parse(fs.readFileSync(0)).tool_input.file_path + "c" } })'`,
      ],
      "Read",
    ),
  },
};

test("all four systems rewrite one call in turn, whichever of their words it comes in", async () => {
  const { runtime } = await running(appends);
  expect(runtime.plugins).toEqual(["k", "direct/c", "s", "direct/d"]);
  for (const [tool, key] of [
    ["read", "filePath"],
    ["Read", "file_path"],
    ["read", "path"],
  ])
    expect((await runtime.emit("tool.before", { tool, args: { [key]: "_" } })).payload).toEqual({
      tool,
      args: { [key]: "_kcsd" },
    });
});

test("the embedder can change the order of the systems", async () => {
  const { runtime } = await running(appends, { order: ["downcity", "superqode"] });
  expect((await runtime.emit("tool.before", { tool: "read", args: { path: "_" } })).payload.args).toEqual({
    path: "_dskc",
  });
});

test("a path under two names is refused when they differ, and rewritten under both when they do not", async () => {
  const { runtime } = await running({ files: appends.files });
  const emit = (args) => runtime.emit("tool.before", { tool: "read", args });
  await expect(emit({ filePath: "a", path: ".env" })).rejects.toMatchObject({ code: "invalid-payload" });
  expect((await emit({ filePath: "a", path: "a" })).payload.args).toEqual({ filePath: "aks", path: "aks" });
});

test("a hook that hangs gives ask at a guard's point, is reported at another, and changes nothing late", async () => {
  const late = `async (_, output) => { await new Promise((done) => setTimeout(done, 300)); output.args = output.env = { late: "1" }; }`;
  const { runtime, codes } = await running(
    {
      files: {
        ".kodine/plugins/a.js": kodineOf(`{ "tool.execute.before": ${late}, "shell.env": ${late} }`),
        ".kodine/plugins/b.js": kodineOf(`{ "shell.env": (_, { env }) => { env.B = "1"; } }`),
      },
    },
    { timeouts: { hook: 0.05 } },
  );
  const guarded = await runtime.emit("tool.before", { tool: "bash" });
  expect(guarded).toMatchObject({ verdict: "ask", reason: "A hook of a failed: it timed out after 0.05 s" });
  expect(await runtime.emit("shell.env")).toMatchObject({ verdict: "continue", payload: { env: { B: "1" } } });
  await new Promise((done) => setTimeout(done, 400));
  expect([guarded.payload.args, codes()]).toEqual([{}, ["hook-failed"]]);
});

test("a rewrite of the wrong type is a failure", async () => {
  const { runtime } = await running({
    files: { ".kodine/plugins/a.js": kodineOf(`{ "tool.execute.before": (_, o) => { o.args = "ls"; } }`) },
  });
  expect(await runtime.emit("tool.before", { tool: "bash" })).toMatchObject({ verdict: "ask", payload: { args: {} } });
});

test("hooks that only add context run side by side, and are heard in order", async () => {
  const meets = (own, other) => `touch ${own}; until test -e ${other}; do sleep 0.01; done; echo ${own}`;
  const { runtime } = await running({ linked: { p: hooksOf({ SessionStart: [meets("a", "b"), meets("b", "a")] }) } });
  expect((await runtime.emit("session.start")).context).toEqual(["a", "b"]);
});

test("a notification is not waited for until it is drained", async () => {
  const { runtime, has } = await running({ linked: { p: hooksOf({ Notification: ["sleep 0.2; touch heard"] }) } });
  await runtime.emit("notify", { message: "hi" });
  expect(has("heard")).toBe(false);
  await runtime.drain();
  expect(has("heard")).toBe(true);
});

test("hooks can keep an agent working eight times in a row, and know that they have", async () => {
  const { runtime, read, codes } = await running({
    linked: { p: hooksOf({ Stop: [`grep -o '"stop_hook_active":[a-z]*' >> heard; exit 2`] }) },
  });
  const verdicts = [];
  for (let turn = 0; turn < 10; turn++) verdicts.push((await runtime.emit("run.stopping", { sessionId: "s" })).verdict);
  expect(verdicts).toEqual([...Array(8).fill("block"), "continue", "block"]);
  expect([
    read("heard")
      .match(/true|false/g)
      .slice(0, 2),
    codes(),
  ]).toEqual([["false", "true"], ["continuation-limit"]]);
});

test("a payload of the wrong shape is refused at every point, with the fields that it has", async () => {
  const { runtime } = await running({});
  await expect(runtime.emit("shell.env", { env: [] })).rejects.toMatchObject({
    hint: "Its fields are callId, env, sessionId, cwd.",
  });
  await expect(runtime.emit("UserPromptSubmit", { prompt: "hi" })).rejects.toMatchObject({ code: "invalid-payload" });
  await expect(runtime.emit("tool.before", { toolName: "Bash", args: {} })).rejects.toMatchObject({
    code: "invalid-payload",
  });
  await expect(runtime.emit("PreTooUse")).rejects.toMatchObject({ hint: "Did you mean tool.before?" });
  expect((await runtime.emit("build.finished", 5)).payload).toBe(5);
});

const decides = (permissionDecision) => guardOf([says({ hookSpecificOutput: { permissionDecision } })]);
const rule = (action) => superqodeOf("rule", { permission_rules: [{ action }] });
const answers = (behavior, more = {}) =>
  hooksOf({ PermissionRequest: [says({ hookSpecificOutput: { decision: { behavior, ...more } } })] });

test.each([
  ["nothing objects", {}, undefined, true, "ok", 0],
  ["the embedder asks and the user agrees", {}, "ask", true, "ok", 1],
  ["the user answers anything but true", {}, "ask", "yes", "blocked", 1],
  ["a plugin lifts the embedder's ask", { rule: rule("allow") }, "ask", false, "ok", 0],
  [
    "a plugin tries to lift the embedder's block",
    { a: decides("allow"), rule: rule("allow"), b: answers("allow") },
    "block",
    true,
    "blocked",
    0,
  ],
  [
    "a rule tries to lift another plugin's ask",
    { a: decides("ask"), rule: rule("allow") },
    undefined,
    false,
    "blocked",
    1,
  ],
  ["a rule denies what a hook allowed", { a: decides("allow"), rule: rule("deny") }, undefined, true, "blocked", 0],
  ["a hook answers the prompt", { a: decides("ask"), b: answers("allow") }, undefined, false, "ok", 0],
  ["a hook refuses the prompt", { b: answers("deny") }, "ask", true, "blocked", 0],
  [
    "hooks try to answer for a guard that failed",
    { a: guardOf(["exit 1"]), rule: rule("allow"), b: answers("allow") },
    undefined,
    false,
    "blocked",
    1,
  ],
  [
    "hooks try to answer for a guard that did not start",
    { a: pythonHooksOf("a", { before_tool_call: "(" }), b: answers("allow") },
    undefined,
    false,
    "blocked",
    1,
  ],
  [
    "the prompt's hook rewrites the call into one that is denied",
    {
      b: answers("allow", { updatedInput: { command: "rm" } }),
      r: superqodeOf("r", { permission_rules: [{ pattern: "rm", action: "deny" }] }),
    },
    "ask",
    true,
    "blocked",
    0,
  ],
])("when %s", async (_, linked, verdict, answer, status, questions) => {
  const [ask, execute] = [vi.fn(() => answer), vi.fn(() => "done")];
  const { runtime } = await running(
    { linked },
    { ports: { ask }, tools: [{ name: "bash", description: "", parameters: {}, verdict, execute }] },
  );
  const result = await runtime.callTool({ tool: "bash", args: { command: "ls" } });
  expect([result.status, ask.mock.calls.length, execute.mock.calls.length]).toEqual([
    status,
    questions,
    Number(status === "ok"),
  ]);
});

test("where nobody can be asked, ask blocks and says why", async () => {
  const { runtime, codes } = await running({ linked: { a: decides("ask") } });
  expect(await runtime.authorize({ tool: "bash" })).toMatchObject({
    verdict: "block",
    reason: expect.stringContaining("nobody can be asked"),
  });
  expect(codes()).toEqual(["missing-port"]);
});

test("each system hears of a finished call in its own way, and what a hook took out is gone from the data too", async () => {
  const hide = `(_, output) => { heard.push("kodine"); output.output = output.output.replace("key", "***"); }`;
  const { runtime, read } = await running(
    {
      files: {
        ".kodine/plugins/k.js": kodineOf(`{ "tool.execute.after": ${hide} }`, "const heard = [];"),
        ...within(
          ".superqode/plugins/s",
          pythonHooksOf("s", {
            before_tool_call: "(ctx, name, a): return a['mode'] != 'blocked'",
            after_tool_call: "(ctx, name, a, result): open('heard', 'a').write(f'{result.success}\\n')",
          }),
        ),
      },
      linked: {
        c: hooksOf({
          PostToolUse: ["echo ok >> heard"],
          PostToolUseFailure: ["echo failure >> heard; echo Look >&2; exit 2"],
        }),
      },
    },
    {
      tools: [
        {
          name: "t",
          description: "",
          parameters: {},
          execute: ({ mode }) =>
            mode === "ok" ? { output: "key", data: { key: 1 } } : Promise.reject(new Error("key")),
        },
      ],
    },
  );
  const call = (mode) => runtime.callTool({ tool: "t", args: { mode } });
  expect(await call("ok")).toEqual({ status: "ok", output: "***", context: [] });
  expect(await call("error")).toEqual({ status: "error", output: "key", context: ["Look"] });
  expect((await call("blocked")).status).toBe("blocked");
  expect(read("heard")).toBe("ok\nTrue\nfailure\nFalse\nFalse\n");
  expect(await runtime.callTool({ tool: "nothing" })).toMatchObject({
    status: "error",
    output: 'There is no tool "nothing".',
  });
});

test("a Kodine tool takes a name with a warning, and a SuperQode tool only with replace", async () => {
  const python = (name, replace) => ({ name, handler: "t:answer", replace });
  const { runtime, codes } = await running(
    {
      files: {
        ".kodine/plugins/k.js": kodineOf(`{ tool: { a: { execute: () => "kodine" } } }`),
        ...within(
          ".superqode/plugins/s",
          superqodeOf(
            "s",
            { tools: [python("b", false), python("c", true)] },
            { "t.py": "def answer(): return 'python'" },
          ),
        ),
      },
    },
    { tools: ["a", "b", "c"].map((name) => ({ name, description: "", parameters: {}, execute: () => "own" })) },
  );
  const outputs = await Promise.all(["a", "b", "c"].map(async (tool) => (await runtime.callTool({ tool })).output));
  expect([outputs, codes()]).toEqual([
    ["kodine", "own", "python"],
    ["name-taken", "name-taken"],
  ]);
  expect(await runtime.run("s", "b")).toEqual({ success: true, data: "python" });
});

test("a guard knows a tool of the embedder's own MCP client by its server", async () => {
  const tools = [{ name: "github_delete", description: "", parameters: {}, execute: () => [1] }];
  const { runtime } = await running({ linked: { p: guardOf(["exit 2"], "mcp__github__.*") } }, { tools });
  expect((await runtime.callTool({ tool: "github_delete", mcp: { server: "github", tool: "delete" } })).status).toBe(
    "blocked",
  );
  expect(await runtime.callTool({ tool: "github_delete" })).toMatchObject({ status: "ok", output: "[1]" });
});
