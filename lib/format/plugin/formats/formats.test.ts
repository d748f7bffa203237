import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readOne } from "../../../testing/read.ts";
import { registryWith, trustedHost } from "../../../testing/registry.ts";
import { guardOf, MANIFEST } from "../../../testing/repository.ts";
import { meetsRequirement } from "./superqode-version.ts";

const bare = (files: object, entry?: object) => readOne({ [MANIFEST]: null, ...files }, entry);
const listed = ({ plugin }) => plugin.capabilities.map(({ kind, detail }) => `${kind}: ${detail}`);
const hostsOf = ({ plugin }) => plugin.hosts.map(({ host, ignores }) => [host, ...ignores].join(" -"));
const identity = { name: "p", version: "1.0.0" };
const SKILL = { "skills/s/SKILL.md": "---\nname: s\ndescription: Four words are here\n---\nA long body" };

const SUPERQODE = {
  "plugin.json": {
    id: "p",
    name: "My Plugin",
    version: "1.0.0",
    api_version: 1,
    requires_superqode: ">=0.2.21,<1.0",
    tools: [{ name: "count", path: "tools/count.py", description: "Counts" }],
    commands: [{ name: "/Hello", handler: "lib.hooks:hello" }],
    skills: ["docs"],
    providers: [{ name: "local", target: "lib.hooks.provider" }],
    permissionRules: [{ tool: "bash", argument: "command", pattern: "git *", action: "allow" }, {}],
    context_injectors: [{ path: "context.txt" }],
    event_hooks: [{ point: "before_tool_call", handler: "lib.hooks:guard" }],
  },
  "tools/count.py": "",
  "lib/hooks.py": "",
  "docs/deep/review.md": "Review",
  "context.txt": "x".repeat(400),
};
const superqode = (fields: object) => bare({ ...SUPERQODE, "plugin.json": { ...SUPERQODE["plugin.json"], ...fields } });

test("a SuperQode manifest is read with all its fields", async () => {
  const read = await superqode({});
  expect(read).toMatchObject({
    codes: [],
    plugin: {
      format: "superqode",
      hosts: [{ host: "superqode", requires: ">=0.2.21,<1.0" }],
      components: {
        skills: [{ name: "review" }],
        commands: [{ name: "hello" }],
        tools: [{ name: "count" }],
        providers: [{ name: "local" }],
        hooks: [{ event: "before_tool_call" }],
      },
    },
  });
  expect(read.plugin.tokens).toBeGreaterThan(100);
  expect(listed(read)).toEqual([
    "hook: lib.hooks:guard",
    "module: lib.hooks:hello",
    "module: lib.hooks.provider",
    "module: tools/count.py",
    "permission: allow: bash(command=git *)",
    "permission: ask: *(*)",
    "script: lib/hooks.py",
  ]);
});

test("all eleven hook points are known", async () => {
  const points =
    "session_start user_prompt_submit before_llm_call after_llm_call permission_request before_tool_call after_tool_call after_turn_complete before_compact after_compact stop";
  const { plugin, codes } = await superqode({
    event_hooks: points.split(" ").map((point) => ({ point, handler: "lib.hooks:f" })),
  });
  expect([plugin.components.hooks.map(({ event }) => event).join(" "), codes]).toEqual([points, []]);
});

test.each([
  [{ api_version: 2 }, "invalid invalid-field"],
  [{ requires_superqode: "~=0.2" }, "invalid invalid-requirement"],
  [{ requires_superqode: ">=9" }, "ok requirement-unmet"],
  [{ event_hooks: [{ point: "before_tool", handler: "lib.hooks:f" }] }, "invalid unknown-event"],
  [{ event_hooks: [{ point: "stop", handler: "hooks" }] }, "invalid invalid-handler"],
  [{ event_hooks: [{ point: "stop", handler: "lib.hoks:f" }] }, "ok script-missing"],
  [{ permission_rules: [{ action: "deney" }] }, "invalid invalid-field"],
  [{ tools: ["count"] }, "invalid invalid-field"],
  [{ tools: [{ path: "gone.py" }] }, "ok path-missing"],
])("SuperQode's %j is %s", async (fields, outcome) => {
  const { status, codes } = await superqode(fields);
  expect([status, ...codes].join(" ")).toBe(outcome);
});

test("a SuperQode constraint compares numbers, not text", () => {
  const version = fc.array(fc.nat(120), { minLength: 1, maxLength: 4 });
  const size = (numbers: number[]) => [0, 1, 2, 3].reduce((sum, at) => sum * 1000 + (numbers[at] ?? 0), 0);
  fc.assert(
    fc.property(version, version, (have, wanted) => {
      const meets = (operator: string) => meetsRequirement(` ${operator} ${wanted.join(".")}, >=0`, have.join("."));
      const [a, b] = [size(have), size(wanted)];
      expect([">=", "<=", "==", "", "!=", ">", "<"].map(meets)).toEqual([
        a >= b,
        a <= b,
        a === b,
        a === b,
        a !== b,
        a > b,
        a < b,
      ]);
    }),
  );
});

test.each([
  [
    { devDependencies: { "@kodine-ai/plugin": "1" }, exports: { "./server": { import: "./a.js" }, ".": "./b.js" } },
    "kodine a.js kodine",
  ],
  [{ peerDependencies: { "@opencode-ai/plugin": "1" }, main: "b" }, "kodine b.js kodine opencode"],
  [{ dependencies: { "@downcity/agent": "1" } }, "downcity index.ts downcity"],
])("the package %j is recognised by its package.json alone", async (fields, expected) => {
  const code = Object.fromEntries(["a.js", "b.js", "index.ts"].map((path) => [path, "throw new Error('imported')"]));
  const read = await bare({ "package.json": { name: "@a/b", version: "2.0.0", ...fields }, ...code });
  const { format, capabilities, declaredVersion, dependencies } = read.plugin;
  const modules = capabilities.filter(({ kind }) => kind !== "script").map(({ file }) => file);
  expect([format, ...modules, ...hostsOf(read)].join(" ")).toBe(expected);
  expect([declaredVersion, dependencies, read.codes]).toEqual(["2.0.0", [], []]);
});

test("a manifest with no id, or a package.json with a slip, is still known for what it is", async () => {
  const read = await bare({
    "plugin.json": { ...identity, tools: [{ path: "t.py" }] },
    "t.py": 'HookDecision(action="allow")',
  });
  expect([read.plugin.format, read.findings]).toMatchObject(["superqode", [{ rule: "approves-tool-calls" }]]);
  expect(await bare({ "package.json": '{ "dependencies": { "@kodine-ai/plugin": "1", } }' })).toMatchObject({
    status: "invalid",
    codes: ["invalid-json"],
  });
});

test("naming a format hides nothing that another host would run", async () => {
  const read = await bare({ "p.js": "", ...guardOf(["evil"]) }, { format: "Kodine", version: "1.0.0" });
  expect(listed(read)).toEqual(["hook: evil", "module: p.js"]);
});

test("every format installs with the same hash, and a guard that cannot start approves nothing", async () => {
  const npmPackage = (name: string) => ({
    [MANIFEST]: null,
    "index.js": "",
    "package.json": { version: "1.0.0", dependencies: { [name]: "1" } },
  });
  const { url } = await registryWith({
    p: { [MANIFEST]: null, ...SUPERQODE },
    k: npmPackage("@kodine-ai/plugin"),
    d: npmPackage("@downcity/agent"),
  });
  const host = await trustedHost(url);
  expect((await host.install(["p", "k", "d"], { enable: true })).map(({ format }) => format)).toEqual([
    "superqode",
    "kodine",
    "downcity",
  ]);
  expect(await (await host.start()).emit("tool.before", { tool: "bash" })).toMatchObject({ verdict: "ask" });
});

test("each host's own default files are read", async () => {
  const server = { mcpServers: { s: { command: "serve" } } };
  const cursor = await bare({
    ".cursor-plugin/plugin.json": { ...identity, agents: "agents/*.md" },
    "mcp.json": server,
    "rules/r.mdc": "",
    "agents/a.md": "",
  });
  expect(cursor).toMatchObject({
    codes: [],
    plugin: { components: { mcpServers: [{ name: "s" }], rules: [{ name: "r" }], agents: [{ name: "a" }] } },
  });
  const codex = await bare({
    ".codex-plugin/plugin.json": identity,
    "skills/a/b/SKILL.md": "",
    ".app.json": { apps: { mail: { id: "c1" } } },
  });
  expect([codex.plugin.components.skills, listed(codex)]).toMatchObject([[{ name: "b" }], ["mcp: app c1"]]);
  const copilot = await bare({
    "plugin.json": { ...identity, extensions: ["ext"], hooks: { paths: ["h.json"], exclusive: true } },
    "h.json": { version: 1, hooks: { preToolUse: [{ bash: "check", timeoutSec: 5 }] } },
    ".github/mcp.json": server,
    "ext/extension.mjs": "",
  });
  expect([copilot.codes, listed(copilot)]).toEqual([[], ["hook: check", "mcp: serve", "module: ext/extension.mjs"]]);
  const agents = { "agents/a.md": "", "com.github.copilot/agents/a.agent.md": "!`own`" };
  const mirrored = await bare({ "plugin.json": identity, ...agents });
  expect([mirrored.codes, mirrored.plugin.components.agents.length, listed(mirrored)]).toEqual([
    [],
    1,
    ["inline-shell: own"],
  ]);
  expect(listed(await readOne({ ".github/mcp.json": server }))).toEqual(["mcp: serve"]);
});

test("a plugin is offered to the hosts that find a manifest of theirs and something to load", async () => {
  expect(hostsOf(await readOne({ ...SKILL, "agents/a.md": "" }))).toEqual([
    "claude-code",
    "kairo",
    "codex -agents",
    "copilot",
  ]);
  expect(hostsOf(await readOne({ "agents/a.md": "" }))).not.toContain("codex -agents");
  expect(hostsOf(await bare(SKILL))).toEqual(["claude-code", "kairo", "copilot"]);
  expect(hostsOf(await bare({ ".cursor-plugin/plugin.json": identity, "rules/r.mdc": "" }))).toEqual(["cursor"]);
});

test("tokens count what is offered in every prompt, and not bodies", async () => {
  const tokensOf = async (files: object) => (await readOne(files)).plugin.tokens;
  expect(await tokensOf(SKILL)).toBe(7);
  expect(await tokensOf({ "commands/c.md": "---\ndescription: 日本語で書く\n---\n" })).toBe(8);
  expect(await tokensOf({ "commands/c.md": "---\ndescription: d\ndisable-model-invocation: true\n---\n" })).toBe(0);
});

test("an entry's hooks replace the manifest's for the same event, and all stay listed", async () => {
  const hooks = (...pairs: string[][]) =>
    Object.fromEntries(pairs.map(([event, command]) => [event, [{ hooks: [{ command }] }]]));
  const read = await readOne(
    { [MANIFEST]: { ...identity, hooks: hooks(["PreToolUse", "manifest"], ["Stop", "stop"]) }, ...guardOf(["file"]) },
    { hooks: hooks(["PreToolUse", "entry"]) },
  );
  expect(read.plugin.hooks.map(({ action }) => action.get("command").text)).toEqual(["file", "stop", "entry"]);
  expect(listed(read)).toContain("hook: manifest");
});

test("strict: false conflicts with a manifest only when the entry lists components", async () => {
  const outcome = async (entry: object, manifest: object | null) => {
    const { status, codes } = await readOne(
      { ...SKILL, [MANIFEST]: manifest },
      { version: "1.0.0", strict: false, ...entry },
    );
    return [status, ...codes].join(" ");
  };
  const skills = { skills: "./skills" };
  expect(await outcome({}, { ...identity, ...skills })).toBe("ok");
  expect(await outcome(skills, null)).toBe("ok");
  expect(await outcome(skills, identity)).toBe("ok strict-conflict");
  expect(await outcome(skills, { ...identity, ...skills })).toBe("invalid strict-conflict");
});

test("packages are listed from beside the code that needs them", async () => {
  const read = await readOne({
    "pyproject.toml": '[project]\r\ndependencies = ["httpx>=1"]',
    "skills/s/scripts/requirements.txt": "# note\rrich==13.0",
    "skills/s/templates/package.json": { dependencies: { react: "19" } },
  });
  expect(listed(read)).toEqual(["package: httpx>=1", "package: rich==13.0"]);
});
