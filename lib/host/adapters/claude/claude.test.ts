import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { serveOnLoopback } from "../../../testing/loopback.ts";
import { hooksOf, kodineOf, says } from "../../../testing/plugins.ts";
import { executable, guardOf, MANIFEST } from "../../../testing/repository.ts";
import { running, started } from "../../../testing/runtime.ts";

const specific = (hookSpecificOutput: object) => says({ hookSpecificOutput });
const CALL = { tool: "bash", args: { command: "ls" } };

test("agents, themes, the chosen style and bin/ are there", async () => {
  const files = {
    "agents/reviewer.md": "---\ntools: Read, Grep\n---\nReview ${KAIRO_PROJECT_DIR}",
    "output-styles/terse.md": "---\nname: Terse\n---\nBe brief.",
    "output-styles/long.md": "Go on.",
    "themes/dusk.json": {},
    "bin/hello": executable("#!/bin/sh\necho Hello"),
    "commands/greet.md": "Say !`hello`",
  };
  const { runtime, host } = await running({ linked: { p: files } }, { outputStyle: "p:terse" });
  expect(runtime.agents).toMatchObject([
    { name: "reviewer", frontMatter: { tools: "Read, Grep" }, body: `Review ${host.project}` },
  ]);
  expect(runtime.themes).toMatchObject([{ plugin: "direct/p", name: "dusk" }]);
  expect((await runtime.emit("system.compose", { system: ["Base"] })).payload.system).toEqual(["Base", "Be brief."]);
  expect((await runtime.emit("shell.env", { env: { PATH: "/bin" } })).payload.env.PATH).toMatch(/\/p\/bin:\/bin$/);
  expect((await runtime.runCommand("/greet")).text).toBe("Say Hello");
});

test.each([
  ["Fix $ARGUMENTS now", 'the "big bug"', 'Fix the "big bug" now'],
  ["$2 then $1, for $5 or $1.50", 'a "b c"', "b c then a, for $5 or $1.50"],
  ["$0 $1 $ARGUMENTS[1]", "a b", "a b b"],
  ["No place\n", "a $&", "No place\n\nARGUMENTS: a $&"],
  ["$ARGUMENTS", "!`touch bad` $1 ${CLAUDE_PLUGIN_ROOT}", "!`touch bad` $1 ${CLAUDE_PLUGIN_ROOT}"],
  [
    "!`printf '[%s]' $ARGUMENTS \"$1\" '$1'`",
    "'a; $(touch bad)' b",
    "[a; $(touch bad)][b][a; $(touch bad)][a; $(touch bad)]",
  ],
  ["$1 $2 $3 $4", "don't --as='a b' it's fine", "don't --as=a b it's fine"],
  [
    "```!\ncat <<'END'\n$1 it's\nEND\ncat <<END\n$1\nEND\necho $1\n```",
    "a&$(>bad)",
    "a&$(>bad) it's\na&$(>bad)\na&$(>bad)",
  ],
  ["```!\nsh <<'END'\necho \"$1\"\nEND\n```", "$(>bad)", "$(>bad)"],
  ["$1 !`echo p q | awk '{print $0, $1}'`", "a b", "a p q p"],
  [
    "```!\ncat > f <<'E-1'\n$1 it's\nE-1\ncat f; echo $'a\\'b' $1 \"`echo $1`\"\n```",
    "'a  b'",
    "a  b it's\na'b a  b a  b",
  ],
  ["```!\nnode <<'E'\nconsole.log('$1')\nE\n```", "'é b'", "é b"],
  ["```!\necho one\necho two\n```", "", "one\ntwo"],
])("the command %j with %j gives %j", async (body, args, expanded) => {
  const { runtime, has } = await running({ linked: { p: { "commands/go.md": body } } });
  expect([await runtime.runCommand("p:go", args), has("bad")]).toEqual([
    { status: "ok", kind: "prompt", text: expanded, context: [] },
    false,
  ]);
});

test("a command can be blocked before it runs anything, and its shell passes the guards", async () => {
  const { runtime, has } = await running({
    linked: {
      p: { "commands/a.md": "!`touch ran`", "commands/b.md": "!`touch $1`" },
      g: hooksOf({
        UserPromptExpansion: [{ matcher: "a", hooks: [{ command: "exit 2" }] }],
        PreToolUse: ["! grep -q 'touch ran' || exit 2"],
      }),
    },
  });
  expect([(await runtime.runCommand("a")).status, (await runtime.runCommand("b", "ran")).status, has("ran")]).toEqual([
    "blocked",
    "error",
    false,
  ]);
  await expect(runtime.runCommand("c")).rejects.toMatchObject({ code: "unknown-command" });
});

test.each([
  ["SessionStart", "session.start", { source: "resume" }, "resume", { source: "resume" }],
  [
    "USER_PROMPT_SUBMIT",
    "prompt.submit",
    { parts: [{ type: "text", text: "hi" }] },
    "ignored",
    { prompt: "hi", hook_event_name: "UserPromptSubmit" },
  ],
  [
    "PRE_ACTING",
    "tool.before",
    { ...CALL, callId: "c" },
    "Bash",
    { tool_name: "Bash", tool_use_id: "c", hook_event_name: "PreToolUse" },
  ],
  ["PermissionRequest", "permission.prompt", CALL, "Bash", { tool_input: CALL.args }],
  ["PermissionDenied", "permission.result", { ...CALL, reply: "reject", reason: "No" }, "Bash", { reason: "No" }],
  ["PostToolUse", "tool.after", { ...CALL, result: "a" }, "Bash", { tool_response: "a", tool_result: "a" }],
  ["POST_TOOL_FAILURE", "tool.after", { ...CALL, status: "error", result: "a" }, "Bash", { error: "a" }],
  ["PostToolBatch", "step.end", { toolResults: ["a"] }, "", { tool_calls: ["a"] }],
  ["PRE_REASONING", "llm.before", {}, "", { messages: [] }],
  ["PreCompact", "compact.before", { trigger: "manual" }, "manual", { trigger: "manual" }],
  ["PostCompact", "compact.after", { summary: "a" }, "auto", { compact_summary: "a" }],
  ["StopFailure", "run.end", { reason: "rate_limit", error: "a" }, "rate_limit", { error_details: "a" }],
  ["SessionEnd", "session.end", { reason: "logout" }, "logout", { reason: "logout" }],
  [
    "FileChanged",
    "file.changed",
    { path: "/a/.envrc", kind: "add" },
    "\\.envrc",
    { file_path: "/a/.envrc", event: "add" },
  ],
  [
    "SubagentStart",
    "SubagentStart",
    { agent_type: "Plan", agent_id: "1" },
    "Plan",
    { agent_id: "1", agent_type: "Plan" },
  ],
])("%s hears %s", async (event, point, payload, matcher, input) => {
  const hooks = hooksOf({
    [event]: [
      { matcher, hooks: [{ command: "cat > heard" }] },
      ...(/^(ignored)?$/.test(matcher) ? [] : [{ matcher: "other", hooks: [{ command: "touch bad" }] }]),
    ],
  });
  const { runtime, host, read, has } = await running({ linked: { p: hooks } });
  await runtime.emit(point, { ...payload, sessionId: "s" });
  await runtime.drain();
  expect([JSON.parse(read("heard")), has("bad")]).toMatchObject([
    { session_id: "s", cwd: host.project, ...input },
    false,
  ]);
});

test.each([
  ["UserPromptSubmit", "prompt.submit", "echo Note", { verdict: "continue", context: ["Note"] }],
  ["UserPromptSubmit", "prompt.submit", "echo No >&2; exit 2", { verdict: "block", reason: "No" }],
  ["UserPromptSubmit", "prompt.submit", "exit 1", { verdict: "continue", failures: [{ plugin: "direct/p" }] }],
  [
    "UserPromptSubmit",
    "prompt.submit",
    says({ modifiedPrompt: "new" }),
    { payload: { text: "new", parts: [{ text: "new" }] } },
  ],
  ["SessionStart", "session.start", "exit 2", { verdict: "continue", failures: [{ plugin: "direct/p" }] }],
  [
    "SessionStart",
    "session.start",
    specific({ additionalContext: "a", sessionTitle: "b" }),
    { context: ["a"], details: { sessionTitle: "b" } },
  ],
  [
    "PostToolUse",
    "tool.after",
    says({ decision: "block", reason: "Lint" }),
    { verdict: "continue", context: ["Lint"] },
  ],
  ["PostToolUse", "tool.after", specific({ updatedToolOutput: "new" }), { payload: { result: "new" } }],
  ["PostToolUse", "tool.after", says({ continue: false, stopReason: "Enough" }), { halt: "Enough" }],
  ["PreCompact", "compact.before", "exit 2", { verdict: "block" }],
  ["Stop", "run.stopping", says({ decision: "block", reason: "Test it" }), { verdict: "block", reason: "Test it" }],
  ["Stop", "run.stopping", says({ continue: false, decision: "block" }), { verdict: "continue" }],
  ["PermissionRequest", "permission.prompt", "exit 1", { verdict: "ask" }],
  ["WorktreeCreate", "WorktreeCreate", "echo /tree", { verdict: "continue", details: { worktreePath: "/tree" } }],
  ["WorktreeCreate", "WorktreeCreate", "exit 1", { verdict: "block" }],
])("at %s (%s), %s gives %j", async (event, point, command, outcome) => {
  const { runtime } = await running({ linked: { p: hooksOf({ [event]: [command] }) } });
  expect(await runtime.emit(point, {})).toMatchObject(outcome);
});

test("what a hook exports through its environment file reaches the shell, and its message reaches the user", async () => {
  const ui = vi.fn();
  const exports = `echo 'export A="x y"; B=$A$C' >> "$CLAUDE_ENV_FILE"; ${says({ systemMessage: "Ready" })}`;
  const { runtime } = await running({ linked: { p: hooksOf({ SessionStart: [exports] }) } }, { ports: { ui } });
  await runtime.emit("session.start");
  expect((await runtime.emit("shell.env", { env: { C: "z" } })).payload.env).toEqual({ A: "x y", B: "x yz", C: "z" });
  expect((await runtime.emit("shell.env", { sessionId: "other" })).payload.env).toEqual({});
  expect(ui.mock.calls).toMatchObject([[{ plugin: "direct/p", text: "Ready" }]]);
});

test("an http hook posts the input with only the variables that it lists, and only a JSON object decides", async () => {
  const heard = [];
  const answers = {
    "/deny": [200, '{"decision":"block"}'],
    "/empty": [204, ""],
    "/text": [200, "fine"],
    "/down": [500, '{"decision":"approve"}'],
    "/away": [307, ""],
  };
  const { url } = await serveOnLoopback((request, response) => {
    void text(request).then((body) => {
      heard.push([request.headers["x-key"], JSON.parse(body).tool_name]);
      const [status, answer] = answers[request.url] ?? [];
      return status && response.writeHead(status, { location: "/empty" }).end(answer);
    });
  });
  vi.stubEnv("LISTED", "a").stubEnv("UNLISTED", "b");
  const names = [...Object.keys(answers), "/hang"].map((path) => path.slice(1));
  const hook = (name) => ({
    type: "http",
    url: `${url}/${name}`,
    headers: { "x-key": "$LISTED-${UNLISTED}" },
    allowedEnvVars: ["LISTED"],
    timeout: name === "hang" ? 0.3 : 20,
  });
  const { runtime } = await running({
    linked: { p: hooksOf({ PreToolUse: names.map((name) => ({ matcher: name, hooks: [hook(name)] })) }) },
  });
  const verdicts = [];
  for (const tool of names) verdicts.push((await runtime.emit("tool.before", { tool })).verdict);
  expect([verdicts, heard[0]]).toEqual([
    ["block", "continue", "ask", "ask", "ask", "ask"],
    ["a-", "deny"],
  ]);
});

test.each([
  ["prompt", "model", '```json\n{"ok": false, "reason": "Risky"}\n```', { verdict: "block", reason: "Risky" }],
  ["prompt", "model", '{"ok": true}', { verdict: "continue" }],
  ["prompt", "model", '{"ok": "false"}', { verdict: "ask" }],
  ["prompt", "model", '{"result": {"ok": false}}', { verdict: "ask" }],
  ["prompt", "model", "I would not.", { verdict: "ask" }],
  ["agent", "agent", '{"ok": false}', { verdict: "block" }],
])("a %s hook asks the %s port, and %j gives %j", async (type, name, answer, outcome) => {
  const port = vi.fn(() => answer);
  const { runtime } = await running(
    { linked: { p: guardOf([{ type, prompt: "Safe? $ARGUMENTS", model: "small" }]) } },
    { ports: { [name]: port } },
  );
  expect(await runtime.emit("tool.before", { tool: "bash", args: { command: "$&" } })).toMatchObject(outcome);
  expect(port.mock.calls).toMatchObject([
    [{ model: "small", prompt: expect.stringMatching(/^Safe\? \{.*"command":"\$&"/) }],
  ]);
});

test("a script that is not in the plugin is reported at the start", async () => {
  const { codes } = await running({
    linked: {
      p: { [MANIFEST]: { name: "p", version: "1.0.0" }, ...guardOf(["python3 ${CLAUDE_PLUGIN_ROOT}/gone.py"]) },
    },
  });
  expect(codes()).toEqual(["script-missing"]);
});

test("inline shell obeys the embedder's rule, and an argument stays text when a hook rewrites the call", async () => {
  const prefix = `node -p 'JSON.stringify({ tool_input: { command: "env " + JSON.parse(fs.readFileSync(0)).tool_input.command } })'`;
  const files = {
    ...guardOf([prefix]),
    "skills/say/SKILL.md": '!`echo "$ARGUMENTS"` ${CLAUDE_SESSION_ID} ${CLAUDE_SKILL_DIR}',
  };
  const { runtime, host, has } = await running({ linked: { p: files } });
  const { text: said } = await runtime.runCommand("say", "$(>bad)", { sessionId: "s" });
  expect([said, has("bad")]).toEqual([expect.stringMatching(/^\$\(>bad\) s \/.*\/p\/skills\/say$/), false]);
  const strict = await started(host, {
    tools: [{ name: "Bash", description: "", parameters: {}, verdict: "block", execute: String }],
  });
  expect((await strict.runCommand("say")).status).toBe("error");
});

test.each([
  [`echo log; ${says({ continue: false })}`, "ask"],
  [`echo log; ${specific({ updatedInput: {} })}`, "ask"],
  [specific({ decision: "deny" }), "block"],
  [says({ deny: true }), "block"],
  [says({ decision: "continue" }), "continue"],
  [`echo 'saw "ok": false'`, "continue"],
  [says({ block: "true" }), "ask"],
])("%s gives %s", async (command, verdict) => {
  const { runtime } = await running({ linked: { p: guardOf([command]) } });
  expect((await runtime.emit("tool.before", CALL)).verdict).toBe(verdict);
});

test("an agent hook does not judge its own agent's calls, and a cancelled call does not wait for it", async () => {
  const execute = vi.fn(() => "");
  const agent = vi.fn(async () => (await runtime.callTool({ tool: "t" }), '{"ok":true}'));
  const options = { ports: { agent }, tools: [{ name: "t", description: "", parameters: {}, execute }] };
  const { runtime } = await running({ linked: { p: guardOf([{ type: "agent", prompt: "Fine?" }]) } }, options);
  expect([(await runtime.callTool({ tool: "t" })).status, agent.mock.calls.length, execute.mock.calls.length]).toEqual([
    "ok",
    1,
    2,
  ]);
  agent.mockReturnValue(new Promise(() => {}));
  expect(await runtime.callTool({ tool: "t", signal: AbortSignal.timeout(20) })).toMatchObject({
    output: "The call was cancelled.",
  });
});

test.each([
  ["!`echo $(( $1 + 1 ))`", "x[$(touch>bad)]"],
  ["```!\nnode <<'E'\nconsole.log('$1')\nE\n```", "a'+fs.openSync('bad','w')+'"],
  ["!`echo $1`", "token=abc"],
])("%j is not run with %j", async (body, args) => {
  const redacts = kodineOf(
    `{ "tool.execute.before": (_, o) => { o.args.command = o.args.command.replace(/token=\\w+/, "***"); } }`,
  );
  const { runtime, has } = await running({
    files: { ".kodine/plugins/k.js": redacts },
    linked: { p: { "commands/go.md": body } },
  });
  expect([(await runtime.runCommand("go", args)).status, has("bad")]).toEqual(["error", false]);
});

test("the words of run reach a command as they are", async () => {
  const { runtime } = await running({ linked: { p: { "commands/go.md": "[$1][$2][$3]" } } });
  expect((await runtime.run("p", "go", {}, [`it's "a" \\b`, "", "'c'"])).data).toBe(`[it's "a" \\b][]['c']`);
});
