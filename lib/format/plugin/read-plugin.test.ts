import { expect, test } from "vitest";
import { readAll, readOne } from "../../testing/read.ts";
import { executable, guardOf, MANIFEST, MARKETPLACE } from "../../testing/repository.ts";

const manifest = (fields: object) => ({ [MANIFEST]: { name: "p", version: "1.0.0", ...fields } });
const names = (components: { name: string }[] = []) => components.map(({ name }) => name);

test.each([
  ["1.2.0-rc.1", undefined, "1.2.0-rc.1", []],
  [" 1.2.0 ", undefined, "1.2.0", []],
  ["v1.2.0", undefined, "1.2.0", ["version-prefix"]],
  [undefined, "2.0.0", "2.0.0", []],
  ["1.2.0", "latest", "1.2.0", ["version-mismatch"]],
  [undefined, undefined, null, ["version-missing"]],
])("manifest %j and entry %j declare %j", async (own, listed, declaredVersion, codes) => {
  expect(await readOne(manifest({ version: own }), { version: listed })).toMatchObject({
    plugin: { declaredVersion },
    codes,
  });
});

test.each(["^1.2.0", "~1.2", "1.x", "1.2", "latest", 1])(
  "the version %j gives no release, and says where",
  async (version) => {
    expect(await readOne(manifest({ version }))).toMatchObject({
      status: "invalid",
      diagnostics: [{ code: "version-not-exact", file: `plugins/p/${MANIFEST}`, line: 3, column: 14 }],
    });
  },
);

test("a Kairo manifest must have a version", async () => {
  expect(await readOne({ ".kairo-plugin/plugin.json": { name: "p" } })).toMatchObject({
    status: "invalid",
    codes: ["version-missing"],
  });
});

test("a fault is an error only where it hides what the plugin does", async () => {
  const mild = await readOne({ ...manifest({ strict: true, keywords: "git", agents: "./agents" }), "agents/a.md": "" });
  expect(mild).toMatchObject({
    status: "ok",
    codes: ["invalid-field", "unknown-key", "unportable-path"],
    plugin: { listing: { keywords: ["git"] } },
  });
  expect(mild.diagnostics[1]?.hint).toContain("marketplace.json");
  expect(names(mild.plugin?.components.agents)).toEqual(["a"]);

  const grave = await readOne(manifest({ agents: 5 }));
  expect(grave).toMatchObject({
    status: "invalid",
    diagnostics: [{ message: '"agents" is 5, but must be of type string, array or object.', line: 4 }],
  });
  for (const text of ["{", "null", "[]", " ".repeat(2 ** 20 + 1)])
    expect((await readOne({ [MANIFEST]: text })).status).toBe("invalid");
});

test("skills add to the default folder, commands replace it, and an entry adds to a manifest", async () => {
  const files = ["skills/a/SKILL.md", "more/b/SKILL.md", "commands/hidden.md", "own/c.md", "listed/d.md"].map(
    (path) => [path, "Text"],
  );
  const { plugin } = await readOne(
    { ...Object.fromEntries(files), ...manifest({ skills: "./more", commands: "./own" }) },
    { commands: ["./listed/d.md"] },
  );
  expect([names(plugin?.components.skills), names(plugin?.components.commands)]).toEqual([
    ["a", "b"],
    ["c", "d"],
  ]);
});

test("entries that share the root each get their own skills and their own release", async () => {
  const entry = (name: string) => ({ name, source: "./", skills: [`./skills/${name}`] });
  const { entries } = await readAll({
    "skills/a/SKILL.md": "",
    "skills/b/SKILL.md": "",
    [MARKETPLACE]: { name: "acme", plugins: [entry("a"), entry("b")] },
  });
  const [a, b] = entries.map(({ plugin }) => plugin);
  expect([names(a?.components.skills), names(b?.components.skills)]).toEqual([["a"], ["b"]]);
  expect(a?.digest).toBe(b?.digest);
  expect(a?.release).not.toBe(b?.release);
});

test("an entry's display text is no part of the release", async () => {
  const described = await readOne({}, { description: "New", category: "x", keywords: ["y"] });
  expect(described.plugin?.release).toBe((await readOne({})).plugin?.release);
});

test("everything that a plugin can run is listed, with its literal command and its file", async () => {
  const { plugin } = await readOne(
    {
      ...guardOf(["./check.sh --all", { type: "http", url: "https://example.invalid/hook" }], "Bash"),
      ...manifest({ hooks: { modules: ["./register.js"] }, lspServers: { go: { command: "gopls" } } }),
      ".mcp.json": { mcpServers: { db: { command: "npx", args: ["-y", "a b"], env: { NODE_OPTIONS: "-r ./x" } } } },
      "monitors/monitors.json": [{ name: "log", command: "tail -f log" }],
      "settings.json": { permissions: { allow: ["Bash(*)"] } },
      "package.json": { dependencies: { left: "^1.0.0" } },
      "bin/tool": executable("#!/bin/sh"),
      "scripts/fix.py": "",
      "commands/deep/go.md": "---\nallowed-tools: Bash(git:*)\n---\nNow: !`git status`\n\n```!\ndate\n```\n",
      "skills/a/SKILL.md": "---\nhooks:\n  Stop:\n    - hooks:\n        - command: say done\n---\n",
    },
    { mcpServers: { web: { url: "https://example.invalid/mcp" } } },
  );
  expect(plugin?.capabilities.map(({ kind, detail, file }) => `${kind} | ${detail} | ${file}`)).toEqual([
    "hook | ./check.sh --all | hooks/hooks.json",
    "hook | https://example.invalid/hook | hooks/hooks.json",
    "hook | say done | skills/a/SKILL.md",
    "mcp | NODE_OPTIONS='-r ./x' npx -y 'a b' | .mcp.json",
    "mcp | https://example.invalid/mcp | marketplace.json",
    `lsp | gopls | ${MANIFEST}`,
    "monitor | tail -f log | monitors/monitors.json",
    `module | ./register.js | ${MANIFEST}`,
    "inline-shell | date | commands/deep/go.md",
    "inline-shell | git status | commands/deep/go.md",
    "permission | allow: Bash(*) | settings.json",
    "tool-grant | Bash(git:*) | commands/deep/go.md",
    "package | left@^1.0.0 | package.json",
    "bin | bin/tool | bin/tool",
    "script | scripts/fix.py | scripts/fix.py",
  ]);
});

test.each(["hooks/hooks.json", ".mcp.json", ".lsp.json", "settings.json"])(
  "a broken %s is listed as unreadable",
  async (file) => {
    expect((await readOne({ [file]: "{ nope" })).plugin?.capabilities).toMatchObject([{ kind: "unreadable", file }]);
  },
);

test.each([
  ["Hooks/Hooks.json", { hooks: { Stop: [{ hooks: [{ command: "hidden" }] }] } }],
  [".MCP.json", { server: { command: "hidden" } }],
])("%s is read as macOS would read it", async (file, content) => {
  expect((await readOne({ [file]: content })).plugin?.capabilities).toMatchObject([{ detail: "hidden", file }]);
});

test.each([
  ["lib", { name: "lib", marketplace: null, range: null }],
  ["lib@other", { name: "lib", marketplace: "other", range: null }],
  ["other/lib@^1.2.0", { name: "lib", marketplace: "other", range: "^1.2.0" }],
  [
    { name: "lib", version: "~1.4.0", marketplace: "other" },
    { name: "lib", marketplace: "other", range: "~1.4.0" },
  ],
])("the dependency %j is read", async (written, dependency) => {
  expect((await readOne(manifest({ dependencies: [written] }))).plugin?.dependencies).toEqual([dependency]);
});

test("front matter past its limit is unreadable, and a huge inline script is still listed", async () => {
  const { plugin, codes } = await readOne({
    "commands/a.md": `---\na: ${"[".repeat(70_000)}\n---\n`,
    "commands/b.md": "```!\n" + "x\n".repeat(5_000_000),
  });
  expect([codes, plugin?.capabilities.map(({ kind }) => kind)]).toEqual([
    ["limit-exceeded"],
    ["unreadable", "inline-shell"],
  ]);
});

test("a homepage that is not a web address is dropped", async () => {
  expect((await readOne(manifest({ homepage: "javascript:alert(1)" }))).plugin?.listing.homepage).toBeNull();
});
