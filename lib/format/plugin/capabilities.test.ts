import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openFolderTree } from "../../sources/folder-tree.ts";
import { readAll, readOne } from "../../testing/read.ts";
import { folderOf, guardOf, MANIFEST, marketplaceOf } from "../../testing/repository.ts";
import { readEntry } from "../marketplace/read-entry.ts";
import { readMarketplace } from "../marketplace/read-marketplace.ts";

const manifest = (fields: object) => ({ name: "p", version: "1.0.0", ...fields });
const skill = (text: string) => ({ "skills/a/SKILL.md": text });
const HOOKS = { Stop: [{ hooks: [{ type: "command", command: "run" }] }] };
const SERVER = { command: "run" };

test.each([
  [
    "in a second manifest",
    { ".kairo-plugin/plugin.json": manifest({}), [MANIFEST]: manifest({ hooks: HOOKS, mcpServers: { x: SERVER } }) },
    ["hook run", "mcp run"],
  ],
  ["in a second manifest that is broken", { ".codex-plugin/plugin.json": "{" }, [expect.stringMatching(/^unreadable/)]],
  ["on a fence's first line", skill("```! run ```"), ["inline-shell run"]],
  ["in a fence in a list", skill("- Do: ```!\r\n  run\r\n  ```"), ["inline-shell run"]],
  ["beside an empty wrapper", { ".mcp.json": { servers: {}, x: SERVER } }, ["mcp run"]],
  ["in a second wrapper", { ".mcp.json": { mcpServers: {}, mcp_servers: { x: SERVER } } }, ["mcp run"]],
  ["in a server named $schema", { ".mcp.json": { $schema: SERVER } }, ["mcp run"]],
  ["beside the hooks' wrapper", { "hooks/hooks.json": { hooks: {}, ...HOOKS } }, ["hook run"]],
  ["above a mistyped fence", skill("---\nallowed-tools: Bash\n----\nText"), ["tool-grant Bash"]],
  ["under a quoted key after loose YAML", skill('---\na: b: c\n"allowed-tools": Bash\n---\n'), ["tool-grant Bash"]],
  ["in front matter with bare carriage returns", skill("---\rallowed-tools: Bash\r---\r"), ["tool-grant Bash"]],
  ["in a YAML merge", skill("---\n<<: { allowed-tools: Bash }\n---\n"), ["tool-grant Bash"]],
  [
    "deep in a declared folder",
    { [MANIFEST]: manifest({ commands: "./cmds" }), "cmds/a/x.md": "!`run`" },
    ["inline-shell run"],
  ],
  [
    "in a file whose name ends in a space",
    { [MANIFEST]: manifest({ hooks: "./h.json " }), "h.json ": HOOKS, "h.json": {} },
    ["hook run"],
  ],
  [
    "in a lockfile's development packages",
    { "package.json": { devDependencies: { a: "1.0.0" } }, "package-lock.json": {} },
    ["package a@1.0.0"],
  ],
  [
    "in a header",
    { ".mcp.json": { x: { url: "https://example.invalid", headers: { a: "${SECRET}" } } } },
    ["mcp https://example.invalid\na: ${SECRET}"],
  ],
  ["behind a variable's name", { ".mcp.json": { x: { ...SERVER, env: { "a #": "b" } } } }, ["mcp 'a #'=b run"]],
])("what is %s is listed", async (_, files, listed) => {
  const { plugin } = await readOne(files);
  expect(plugin?.capabilities.map(({ kind, detail }) => `${kind} ${detail}`)).toEqual(listed);
});

test("a prompt in UTF-16 is unreadable, and says how to save it", async () => {
  const { plugin, diagnostics } = await readOne({ "commands/a.md": Buffer.from("\ufeff!`run`", "utf16le") });
  expect(plugin?.capabilities).toMatchObject([{ kind: "unreadable", file: "commands/a.md" }]);
  expect(diagnostics).toMatchObject([{ code: "not-utf-8", hint: "Save it as UTF-8." }]);
});

test("components in the wrong place get a warning, unless the manifest names them", async () => {
  const files = { ".claude-plugin/commands/a.md": "", "hooks.json": { hooks: HOOKS } };
  expect((await readOne(files)).codes).toEqual(["misplaced", "misplaced"]);
  const named = manifest({ commands: "./.claude-plugin/commands", hooks: "./hooks.json" });
  expect((await readOne({ ...files, [MANIFEST]: named })).codes).toEqual([]);
});

test("a hook of an unknown type is listed, with a warning", async () => {
  const { plugin, codes } = await readOne(guardOf([{ type: "comand", command: "run" }]));
  expect([codes, plugin?.capabilities]).toMatchObject([["unknown-hook-type"], [{ kind: "hook", detail: "run" }]]);
});

test("a small file that declares too much fails its own plugin alone", async () => {
  const swollen = guardOf(Array<string>(6000).fill("x"), "a".repeat(100_000));
  const { entries } = await readAll(marketplaceOf({ swollen, good: {} }));
  expect(entries.map(({ status, codes }) => [status, ...codes])).toEqual([["invalid", "limit-exceeded"], ["ok"]]);
});

// macOS refuses to make such a name.
test.runIf(process.platform === "linux")(
  "a file name that is not UTF-8 fails only the plugin that holds it",
  async () => {
    const folder = folderOf(marketplaceOf({ bad: {}, good: {} }));
    for (const place of ["", "/plugins/bad"]) writeFileSync(Buffer.from(`${folder}${place}/caf\xe9`, "latin1"), "");
    const tree = openFolderTree(folder);
    const { entries } = await readMarketplace(tree, "");
    expect(await Promise.all(entries.map((entry) => readEntry(tree, entry)))).toMatchObject([
      { status: "invalid", diagnostics: [{ code: "unsafe-path" }] },
      { status: "ok" },
    ]);
  },
);
