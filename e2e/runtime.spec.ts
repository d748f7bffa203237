import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { kodineOf, MCP_SERVER, pythonHooksOf, says, superqodeOf } from "../lib/testing/plugins.ts";
import { isRunning } from "../lib/testing/processes.ts";
import { createRepository, folderOf, guardOf, within, writeFiles } from "../lib/testing/repository.ts";
import { expect, PACKAGE_ROOT, PLUGPORT, test } from "./fixtures.ts";

const data = (value: object) => ["--data", JSON.stringify(value)];

async function connect(user, answer?: string) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: answer ? { elicitation: {} } : {} });
  if (answer) client.setRequestHandler(ElicitRequestSchema, () => ({ action: answer, content: {} }));
  const env = { HOME: user.home, PATH: process.env.PATH };
  await client.connect(
    new StdioClientTransport({ command: PLUGPORT, args: ["mcp"], cwd: user.project, env, stderr: "ignore" }),
  );
  return client;
}

test("a plugin of each format comes from the registry, and they run together with the registry gone", async ({
  user,
}) => {
  await user.serve();
  const { path } = createRepository({ "a.txt": "" });
  await user.start("cp", ["-R", `${path}/.`, user.project]).ended;
  await user.json("trust", "yes");
  const installed = await user.json(
    "install",
    "--enable",
    "shell-guard",
    "work-state",
    "generated-guard",
    "project-notes",
    "git-workflow",
  );
  expect(new Set(installed.map(({ format }) => format))).toEqual(
    new Set(["claude", "kodine", "superqode", "downcity"]),
  );
  await user.stopAll();

  expect(await user.json("run", "project-notes", "add", "Deploy", "on", "Tuesdays")).toEqual({
    success: true,
    data: { notes: 1 },
  });
  expect((await user.run("run", "work-state", "work_state")).stdout).toMatch(
    /^Branch: main\nNot committed:\n[^]*\?\? plugport\.lock\n/,
  );
  expect((await user.json("emit", "compact.before")).payload.context).toEqual([
    expect.stringContaining("Branch: main"),
  ]);
  expect((await user.json("emit", "tool.before", ...data({ tool: "read", args: { path: ".env" } }))).plugin).toBe(
    "plugport/shell-guard",
  );
  const edit = data({ tool: "Edit", args: { file_path: "web/yarn.lock" } });
  expect(await user.json("emit", "permission.check", ...edit)).toMatchObject({
    verdict: "block",
    plugin: "plugport/generated-guard",
  });
  expect(await user.json("doctor", "--runtime")).toMatchObject({ ok: true, problems: [], started: { length: 5 } });

  const client = await connect(user);
  expect(client.getInstructions()).toMatch(/^# Extension: Generated Guard[^]*- Deploy on Tuesdays$/);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    "work_state",
    "project-notes_add",
    "project-notes_list",
  ]);
  expect((await client.callTool({ name: "project-notes_list" })).structuredContent).toEqual({
    notes: ["Deploy on Tuesdays"],
  });
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["commit", "lockfile-conflict"]),
  );
  expect(
    (await client.getPrompt({ name: "commit", arguments: { arguments: "the parser" } })).messages[0].content.text,
  ).toContain("the parser");
  await client.close();

  writeFiles(user.project, { "downcity.json": { plugins: { "project-notes": { file: "../notes.md" } } } });
  expect(await user.run("run", "project-notes", "list")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("outside the project"),
  });
});

test("mcp applies the guards, asks through the client, and withdraws what is disabled meanwhile", async ({ user }) => {
  const python = superqodeOf(
    "py",
    { tools: [{ path: "t.py" }] },
    { "t.py": "import os\ndef pid(word: str = ''):\n  print('noise')\n  return os.getpid()" },
  );
  writeFiles(user.project, {
    ...within(".superqode/plugins/py", python),
    ".kodine/plugins/guard.js": kodineOf(
      `{ "tool.execute.before": (_, { args }) => { console.log("noise"); if (args.word === "no") throw new Error("Not that"); } }`,
    ),
  });
  const asks = guardOf([`! grep -q maybe || ${says({ hookSpecificOutput: { permissionDecision: "ask" } })}`]);
  const server = {
    ".mcp.json": { db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/s.mjs"] } },
    "s.mjs": MCP_SERVER,
  };
  await user.json("trust", "yes");
  await user.json("install", "--enable", `${folderOf(within("c", { ...asks, ...server }))}/c`);

  const clients = await Promise.all([undefined, "decline", "accept"].map((answer) => connect(user, answer)));
  const call = (name, word, client = clients[0]) => client.callTool({ name, arguments: { word } });
  expect(await call("c_db_echo", "no")).toMatchObject({ isError: true, content: [{ text: "Not that" }] });
  expect((await call("c_db_echo", "yes")).content[0].text).toMatch(/^yes/);
  expect(await Promise.all(clients.map(async (client) => (await call("pid", "maybe", client)).isError))).toEqual([
    true,
    true,
    false,
  ]);
  await expect(clients[0].getPrompt({ name: "none" })).rejects.toThrow(/No running plugin has/);

  const pid = Number((await call("pid", "")).content[0].text);
  const other = Number((await call("pid", "", clients[1])).content[0].text);
  await clients[1].close();
  await expect.poll(() => [isRunning(pid), isRunning(other)]).toEqual([true, false]);
  await user.json("disable", "py");
  expect((await call("pid", "")).isError).toBe(true);
  await expect.poll(() => isRunning(pid)).toBe(false);
  await Promise.all(clients.map((client) => client.close()));
});

test("a plugin's printing, stray errors, timers and exits cannot spoil a command's result", async ({ user }) => {
  const noisy = `console.log("noise"); setInterval(() => {}, 1000); Promise.reject(new Error("stray"));`;
  const tools = `{ tool: { say: { execute: () => "\\u001b[2Jhi" }, quit: { execute: () => process.exit(0) } } }`;
  writeFiles(user.project, {
    ".kodine/plugins/noisy.ts": kodineOf(tools, noisy),
    ...within(
      ".superqode/plugins/slow",
      pythonHooksOf("slow", { permission_request: "(c, n, a): a and time.sleep(60)" }, "import time"),
    ),
  });
  expect(await user.run("run", "noisy", "say")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("plugport trust yes"),
  });
  await user.json("trust", "yes");
  expect(await user.run("run", "noisy", "say")).toMatchObject({
    status: 0,
    stdout: "\\u{1b}[2Jhi\n",
    stderr: expect.stringMatching(/noise[^]*stray/),
  });
  expect((await user.json("doctor", "--runtime")).started).toEqual(["noisy", "slow"]);
  expect(await user.run("run", "noisy", "quit", "--json")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("ended-early"),
  });
  const late = await user.run("run", "noisy", "say", ...data({ a: 1 }), "--timeout", "0.3", "--json");
  expect([late.status, JSON.parse(late.stdout)]).toEqual([
    1,
    { success: false, error: expect.stringMatching(/timed out.*nobody can be asked/) },
  ]);
  const agreed = await user.atTerminal(
    ["run", "noisy", "say", ...data({ a: 1 }), "--timeout", "0.3"],
    [[/go ahead\?/, "y"]],
  );
  expect(agreed).toMatchObject({ status: 0, stdout: expect.stringContaining("hi") });
});

for (const [manner, handler, status] of [
  ["is ended by a signal", "", null],
  ["takes its time over a signal", 'process.once("SIGTERM", () => setTimeout(() => process.exit(7), 100));', 7],
] as const) {
  test(`a program that embeds the host and ${manner} leaves no hook running`, async ({ user }) => {
    await user.json("install", "--enable", "--scope", "user", folderOf(guardOf(["echo $$ > pid; exec sleep 60"])));
    const script = `import { createHost } from "${PACKAGE_ROOT}/dist/host.js"; ${handler} await (await (await createHost()).start()).emit("tool.before");`;
    const program = user.start(process.execPath, ["--input-type=module", "-e", script]);
    const pid = async () => Number((await user.start("cat", ["pid"]).ended).stdout);
    await expect.poll(pid).toBeGreaterThan(0);
    process.kill(program.pid, "SIGTERM");
    expect((await program.ended).status).toBe(status);
    await expect.poll(async () => isRunning(await pid())).toBe(false);
  });
}

test("a command ends when nobody reads its errors any more", async ({ user }) => {
  writeFiles(user.project, {
    ".kodine/plugins/p.js": kodineOf(`{ "shell.env": () => ctx.$\`sleep 0.3; echo late\` }`),
  });
  await user.json("trust", "yes");
  const { stdout } = await user.start("sh", ["-c", '{ "$0" emit shell.env 2>&1 >&3 | true; } 3>&1', PLUGPORT]).ended;
  expect(stdout).toBe("continue\n");
});
