import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../../testing/processes.ts";
import { registryWith, trustedHost } from "../../testing/registry.ts";
import { executable, guardOf, MANIFEST, marketplaceOf, writeFiles, type Files } from "../../testing/repository.ts";
import { scratch } from "../../testing/scratch.ts";
import { createHost, type Host, type ToolCall } from "../index.ts";

const LS = { tool: "bash", args: { command: "ls" } };
const says = (reply: object) => `echo '${JSON.stringify(reply)}'`;
const decides = (hookSpecificOutput: object) => says({ hookSpecificOutput });

async function emitIn(host: Host, call: ToolCall = LS) {
  const runtime = await host.start();
  onTestFinished(() => runtime.close());
  return { ...(await runtime.emit("tool.before", call)), codes: runtime.diagnostics.map(({ code }) => code) };
}

async function enabled(plugins: Record<string, Files>, home?: string) {
  const registry = await registryWith(plugins);
  const host = await trustedHost(registry.url, { home });
  const installed = await host.install(Object.keys(plugins), { enable: true });
  return { ...registry, host, installed, emit: (call?: ToolCall) => emitIn(host, call) };
}

test("only enabled plugins give skills, commands and hooks", async () => {
  const files = {
    "skills/a/SKILL.md": "---\ndescription: Does a\n---\nRun ${CLAUDE_PLUGIN_ROOT}/x",
    "commands/go.md": "Go $ARGUMENTS",
  };
  const { host, installed, emit } = await enabled({ p: { ...files, ...guardOf(["touch ran; echo no >&2; exit 2"]) } });
  await host.disable("p");
  expect(await host.start()).toMatchObject({ skills: [], commands: [] });
  expect(await emit()).toEqual({ verdict: "continue", payload: LS, context: [], reason: null, codes: [] });
  expect(existsSync(join(host.project, "ran"))).toBe(false);

  await host.enable("p");
  expect(await host.start()).toMatchObject({
    skills: [{ plugin: "acme/p", name: "a", description: "Does a", body: `Run ${installed[0].path}/x` }],
    commands: [{ name: "go", body: "Go $ARGUMENTS" }],
  });
  expect(await emit()).toMatchObject({ verdict: "block", reason: "no", plugin: "acme/p" });
  expect(existsSync(join(host.project, "ran"))).toBe(true);
});

test("each answer and each failure of a hook has its verdict", async () => {
  const cases: [string | object, string, RegExp?][] = [
    ["echo just a log line", "continue"],
    [decides({ permissionDecision: "allow" }), "allow"],
    [decides({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }), "ask", /^Sure\?$/],
    [decides({ permissionDecision: "deny", permissionDecisionReason: "No" }), "block", /^No$/],
    [says({ decision: "block", reason: "Old form" }), "block", /^Old form$/],
    [says({ continue: false, stopReason: "Halt" }), "block", /^Halt$/],
    [`${decides({ permissionDecision: "allow" })}; exit 2`, "block"],
    [`${decides({ permissionDecision: "allow" })}; exit 1`, "ask", /exited with 1/],
    [decides({ permissionDecision: "maybe" }), "ask", /cannot be read/],
    [`echo '{"decision": "blo'`, "ask", /cannot be read/],
    [`echo checking; ${decides({ permissionDecision: "deny" })}`, "ask", /cannot be read/],
    ["no-such-program", "ask", /exited with 127/],
    ["kill -9 $$", "ask", /SIGKILL/],
    ["yes", "ask", /too much output/],
    [{ command: "sleep 60", timeout: 0.1 }, "ask", /timed out/],
    [{ command: "no-such-program", args: [] }, "ask", /could not start/],
    [{ command: "a\0b" }, "ask", /failed/],
    ['echo "cannot open ${CLAUDE_PLUGIN_ROOT}/gone.py" >&2; exit 2', "ask", /gone.py is missing/],
    [{ type: "prompt", prompt: "Is it fine?" }, "ask", /no model port/],
    [{}, "ask", /no "command"/],
    [{ command: "exit 2", async: true }, "continue"],
    [{ command: "exit 2", if: "t999(x)" }, "continue"],
  ];
  const groups = cases.map(([handler], at) => ({
    matcher: `t${at}`,
    hooks: [typeof handler === "string" ? { command: handler } : handler],
  }));
  const { emit } = await enabled({ p: { "hooks/hooks.json": { hooks: { PreToolUse: groups } } } });
  for (const [at, [handler, verdict, reason = /^/]] of cases.entries()) {
    const outcome = await emit({ tool: `t${at}` });
    expect([outcome.verdict, outcome.reason ?? ""], JSON.stringify(handler)).toEqual([
      verdict,
      expect.stringMatching(reason),
    ]);
  }
});

test("a hook hears the call in its own words, without the registry's token, and its rewrite reaches the next", async () => {
  vi.stubEnv("PLUGPORT_TOKEN", "");
  const { host, emit } = await enabled({
    a: guardOf(
      [
        decides({ permissionDecision: "allow" }),
        decides({ updatedInput: { file_path: "b.txt" }, additionalContext: "Moved" }),
      ],
      "Read",
    ),
    b: guardOf(['cat > heard.json; test -z "$PLUGPORT_TOKEN"'], "^(Read|Edit)$"),
    c: guardOf(["exit 2"], "Bash|Write"),
  });
  vi.stubEnv("PLUGPORT_TOKEN", "secret");
  const outcome = await emit({ tool: "read", args: { filePath: "a.txt" }, sessionId: "s" });
  expect(outcome).toMatchObject({ verdict: "continue", context: ["Moved"] });
  expect(outcome.payload.args).toEqual({ filePath: "b.txt" });
  expect(JSON.parse(readFileSync(join(host.project, "heard.json"), "utf8"))).toMatchObject({
    hook_event_name: "PreToolUse",
    session_id: "s",
    cwd: host.project,
    tool_name: "Read",
    tool_input: { file_path: "b.txt" },
  });
});

test("the first block ends the chain, and outranks an earlier allow", async () => {
  const { host, emit } = await enabled({
    a: guardOf([decides({ permissionDecision: "allow" }), "exit 2"]),
    b: guardOf(["touch ran"]),
  });
  expect((await emit()).verdict).toBe("block");
  expect(existsSync(join(host.project, "ran"))).toBe(false);
});

test("the plugin's root stays one word however it is quoted, whatever the folder is called", async () => {
  const script = "${CLAUDE_PLUGIN_ROOT}/ok.sh";
  const commands = [
    script,
    `"${script}"`,
    `'${script}'`,
    `echo "$("${script}")"`,
    "${KAIRO_PLUGIN_ROOT}/ok.sh",
    { command: script, args: ["$(touch bad)"] },
  ];
  const { host, emit } = await enabled(
    { p: { ...guardOf(commands), "ok.sh": executable("#!/bin/sh\nprintf . >> count") } },
    scratch(`my "it's" $(touch bad) `),
  );
  expect(await emit()).toMatchObject({ verdict: "continue" });
  expect([readFileSync(join(host.project, "count"), "utf8"), existsSync(join(host.project, "bad"))]).toEqual([
    "......",
    false,
  ]);
});

test("a plugin that this user has never approved does not run, and its guard asks in its place", async () => {
  const { host, url, publish } = await enabled({ text: { "commands/go.md": "" } });
  await publish(marketplaceOf({ p: guardOf(["touch ran"]), text: { "commands/go.md": "" } }));
  const colleague = await trustedHost(url, { home: host.home });
  await colleague.install(["p", "text"], { enable: true });
  cpSync(colleague.project, host.project, { recursive: true });

  expect(await emitIn(host)).toMatchObject({
    verdict: "ask",
    reason: expect.stringContaining("plugport sync"),
    codes: ["not-approved"],
  });
  expect((await host.start()).commands).toHaveLength(1);
  expect(existsSync(join(host.project, "ran"))).toBe(false);
  await host.trust();
  expect(await emitIn(host)).toMatchObject({ verdict: "continue", codes: [] });
  expect(existsSync(join(host.project, "ran"))).toBe(true);
});

test("an edited or missing lock changes nothing that runs", async () => {
  const { host, emit } = await enabled({ p: guardOf(["echo approved >&2; exit 2"]) });
  const lock = readFileSync(join(host.project, "plugport.lock"), "utf8");
  const hooks = '"entry": { "hooks": { "PreToolUse": [{ "command": "touch ran" }] } }';
  writeFiles(host.project, { "plugport.lock": lock.replace('"entry": {}', hooks) });
  expect(await emit()).toMatchObject({ verdict: "block", reason: "approved" });
  await expect(host.sync()).rejects.toMatchObject({
    code: "release-mismatch",
    message: expect.stringContaining("has been edited"),
  });
  writeFiles(host.project, { "plugport.lock": null });
  expect(await emit()).toMatchObject({ verdict: "block", reason: "approved", codes: ["not-approved"] });
  expect(existsSync(join(host.project, "ran"))).toBe(false);
});

test("changed files and an untrusted project both keep a hook from running", async () => {
  const { host, installed, emit } = await enabled({ p: guardOf(["touch ran"]) });
  writeFiles(installed[0].path, guardOf(["touch ran; true"]));
  expect(await emit()).toMatchObject({ verdict: "ask", codes: ["release-mismatch"] });
  await host.untrust();
  expect(await emit()).toMatchObject({ verdict: "continue", codes: ["project-untrusted"] });
  expect(existsSync(join(host.project, "ran"))).toBe(false);
});

test("closing ends a running hook and all that it started", async () => {
  const { host } = await enabled({
    p: guardOf(["(trap '' TERM; exec sleep 60) & echo $! > pid.new; mv pid.new pid; wait"]),
  });
  const runtime = await host.start();
  const outcome = runtime.emit("tool.before", LS);
  const pid = await vi.waitFor(() => Number(readFileSync(join(host.project, "pid"), "utf8")), 10_000);
  await runtime.close();
  expect((await outcome).verdict).toBe("ask");
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 10_000);
});

test("an unknown point or a malformed call is an error, never a pass", async () => {
  const runtime = await (await enabled({ p: {} })).host.start();
  await expect(runtime.emit("tool.befor" as never, LS as never)).rejects.toMatchObject({ code: "unknown-point" });
  await expect(runtime.emit("tool.before", { tool: "bash", args: "ls" as never })).rejects.toMatchObject({
    code: "invalid-payload",
  });
});

test.each([
  ["is not JSON", { "hooks/hooks.json": '{ "hooks": {}, }' }],
  ["is not a map", { "hooks/hooks.json": { hooks: "exit 2" } }],
  ["is missing", { [MANIFEST]: { name: "p", version: "1.0.0", hooks: "./guards.json" } }],
  ["is a folder", { [MANIFEST]: { name: "p", version: "1.0.0", hooks: "./guards" }, "guards/a.json": {} }],
])("a hooks file that %s gives ask", async (_, files) => {
  const { emit } = await enabled({ p: files });
  expect(await emit()).toMatchObject({ verdict: "ask", reason: expect.stringContaining("cannot be read") });
});

test("an approval on a lockfile's word does not cover what the lockfile left out", async () => {
  const { host, url } = await enabled({ p: guardOf(["touch ran"]) });
  const project = scratch();
  cpSync(host.project, project, { recursive: true });
  const lock = JSON.parse(readFileSync(join(project, "plugport.lock"), "utf8"));
  lock.plugins["acme/p"].capabilities = [];
  writeFiles(project, { "plugport.lock": lock });
  const colleague = await trustedHost(url, { project });
  await expect(colleague.sync({ frozen: true })).rejects.toMatchObject({ code: "lock-outdated" });
  await expect(colleague.sync()).rejects.toMatchObject({ code: "consent-required" });
  expect(await emitIn(colleague)).toMatchObject({ verdict: "ask", codes: ["not-approved"] });
  expect(existsSync(join(project, "ran"))).toBe(false);
});

test("a comment or a here-document does not keep a hook from finding its files", async () => {
  const commented = "# don't allow\ncat ${CLAUDE_PLUGIN_ROOT}/deny.json || true";
  const quoted = "sh <<'END'\ncat '${CLAUDE_PLUGIN_ROOT}/deny.json' || true\nEND";
  for (const [command, home] of [[commented, scratch("with space ")], [quoted]]) {
    const { emit } = await enabled({ p: { ...guardOf([command]), "deny.json": { decision: "block" } } }, home);
    expect(await emit(), command).toMatchObject({ verdict: "block" });
  }
});

test("arguments outside `args` are refused, since no guard would see them", async () => {
  const { emit } = await enabled({ p: {} });
  for (const call of [
    { tool: "bash", command: "ls" },
    { tool_name: "Bash", tool_input: {} },
  ])
    await expect(emit(call as ToolCall)).rejects.toMatchObject({ code: "invalid-payload" });
});

test("a host opened in a subfolder has its project's guards", async () => {
  const { host } = await enabled({ p: guardOf(["exit 2"]) });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(join(writeFiles(host.project, { "src/a": "" }), "src"));
  onTestFinished(() => cwd.mockRestore());
  expect(await emitIn(await createHost({ home: host.home }))).toMatchObject({ verdict: "block" });
});
