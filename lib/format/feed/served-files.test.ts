import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MANIFEST, MARKETPLACE, type Files } from "../../testing/repository.ts";
import { Diagnostics } from "../diagnostics.ts";
import { JsonNode } from "../json/json-node.ts";
import { hostsWithManifest } from "../plugin/hosts.ts";
import { readPlugin } from "../plugin/read-plugin.ts";
import { filesByPath, pluginFile, type PluginFiles } from "../tree/files.ts";
import { clientJson } from "./marketplace-file.ts";
import { changesFor, withChanges } from "./served-files.ts";

const filesOf = (files: Files) =>
  filesByPath(
    Object.entries(files).map(([path, content]) =>
      pluginFile(path, Buffer.from(typeof content === "string" ? content : JSON.stringify(content)), false),
    ),
  );

function serve(files: PluginFiles, entry = {}, dependencies = []) {
  const changes = changesFor({ name: "p", version: "1.0.0+abc", entry, dependencies }, files);
  return filesByPath(withChanges(files.values(), changes, (path, bytes) => pluginFile(path, bytes, false)));
}

const jsonIn = (files: PluginFiles, path = MANIFEST) =>
  JSON.parse(Buffer.from(files.get(path)?.bytes ?? []).toString());
const read = (files: PluginFiles, entry = {}, manifestFile?: string) =>
  readPlugin(
    {
      name: "p",
      files,
      manifestFile,
      entry: JsonNode.of(entry, "marketplace.json"),
      folder: "",
      diagnostics: new Diagnostics(),
    },
    "claude",
  );
const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
const OURS = { name: "p", version: "1.0.0+abc" };

test("every manifest that a client reads gets the entry's name and the release's version, as plain JSON", () => {
  const served = serve(
    filesOf({
      [MANIFEST]: '\ufeff{\r\n"name": "other", "version": "v1.0.0", "author": { "name": "\\ud800" } }',
      ".codex-plugin/plugin.json": { name: "other", interface: { a: 1 } },
      ".plugin/plugin.json": "{ broken",
      "README.md": "Text",
    }),
  );
  expect([...served.keys()].toSorted()).toEqual([MANIFEST, ".codex-plugin/plugin.json", "README.md"]);
  expect(jsonIn(served)).toEqual({ ...OURS, author: { name: "\ufffd" } });
  expect(jsonIn(served, ".codex-plugin/plugin.json")).toEqual({ ...OURS, interface: { a: 1 } });
});

test.each<[string, Files, object, object]>([
  [
    "no manifest",
    { "a.md": "" },
    { strict: false, lspServers: { l: { command: "l" } } },
    { lspServers: { l: { command: "l" } } },
  ],
  ["another host's", { ".kairo-plugin/plugin.json": { description: "D" } }, {}, { description: "D" }],
  ["one in another letter case", { ".Claude-Plugin/Plugin.json": { description: "D" } }, {}, { description: "D" }],
  ["a file in the manifest's way", { ".claude-plugin": "" }, {}, {}],
  [
    "paths that Claude Code refuses",
    { [MANIFEST]: { agents: "team", skills: ["x/SKILL.md", "./gone"] }, "team/a.md": "", "x/SKILL.md": "" },
    {},
    { agents: ["./team/a.md"], skills: ["./x"] },
  ],
  [
    "an entry that adds to the usual folder",
    { [MANIFEST]: {}, "commands/a.md": "", "b.md": "" },
    { commands: "./b.md" },
    { commands: ["./commands", "./b.md"] },
  ],
  [
    "hooks that are switched off",
    { [MANIFEST]: { hooks: { disableAllHooks: true, hooks: { Stop: hook("a") } } } },
    {},
    {},
  ],
  [
    "loose fields",
    { [MANIFEST]: { keywords: "a", author: "Ann", userConfig: { key: { required: true } } } },
    {},
    {
      keywords: ["a"],
      author: { name: "Ann" },
      userConfig: { key: { required: true, type: "string", title: "key", description: "key" } },
    },
  ],
  [
    "a server named like a wrapper",
    { [MANIFEST]: { mcpServers: { mcpServers: { mcpServers: { command: "a", hidden: { command: "b" } } } } } },
    {},
    { mcpServers: {} },
  ],
  [
    "monitors in both places",
    { [MANIFEST]: { experimental: { monitors: [{ command: "a" }] } } },
    { experimental: { monitors: [{ command: "b" }] } },
    { experimental: { monitors: [{ command: "a" }, { command: "b" }] } },
  ],
  [
    "servers where only another host looks",
    { "plugin.json": {}, "mcp.json": { mcpServers: {} } },
    {},
    { mcpServers: "./mcp.json" },
  ],
])("a plugin with %s gets a manifest that all clients read", (_, files, entry, fields) => {
  const served = serve(filesOf(files), entry);
  expect(jsonIn(served)).toEqual({ ...OURS, ...fields });
  expect([...served.keys()].filter((path) => /^\.claude-plugin/i.test(path))).toEqual([MANIFEST]);
});

test("Claude Code is not said to load hooks that are all on another host's events", () => {
  const plugin = read(
    filesOf({
      ".cursor-plugin/plugin.json": { name: "p" },
      "skills/a/SKILL.md": "",
      "hooks/hooks.json": { hooks: { stop: [{ command: "a" }] } },
    }),
  );
  expect(plugin && hostsWithManifest(plugin.components)[0]).toMatchObject({ host: "claude-code", ignores: ["hooks"] });
});

test("inline hooks become a file, named beside the usual one, and the entry's replace the manifest's", () => {
  const files = filesOf({
    [MANIFEST]: { hooks: { hooks: { Stop: hook("a"), Setup: hook("b") } } },
    "hooks/hooks.json": { hooks: {} },
  });
  const served = serve(files, { hooks: { Stop: hook("c") } });
  const [usual, generated] = jsonIn(served).hooks;
  expect([usual, jsonIn(served, generated.slice(2))]).toEqual([
    "./hooks/hooks.json",
    { hooks: { Setup: hook("b"), Stop: hook("c") } },
  ]);
});

test("dependencies are written as Claude Code reads them, under their feeds' names", () => {
  const dependencies = [
    { name: "lib", marketplace: null, range: "^1.0.0" },
    { name: "far", marketplace: "agent-skills", range: null },
  ];
  expect(
    jsonIn(serve(filesOf({ [MANIFEST]: { dependencies: ["acme/lib@^1.0.0"] } }), {}, dependencies as never))
      .dependencies,
  ).toEqual([
    { name: "lib", version: "^1.0.0" },
    { name: "far", marketplace: "plugport-agent-skills" },
  ]);
});

test("an entry that picks skills out of its marketplace's root is served without the others", () => {
  const files = filesOf({
    [MARKETPLACE]: {},
    "skills/a/SKILL.md": "",
    "skills/b/SKILL.md": "",
    "skills/b/data.txt": "",
  });
  expect([...serve(files, { skills: ["./skills/a"] }).keys()].filter((path) => path.startsWith("skills"))).toEqual([
    "skills/a/SKILL.md",
    "skills/b/data.txt",
  ]);
});

const FILES = {
  "skills/a/SKILL.md": "",
  "more/b/SKILL.md": "",
  "commands/c.md": "",
  "extra/d.md": "",
  "agents/e.md": "",
  "team/f.md": "",
  "hooks/hooks.json": { hooks: { Stop: hook("usual") } },
  "h.json": { hooks: { Stop: hook("file"), Setup: hook("file") } },
  ".mcp.json": { mcpServers: { usual: { command: "usual" } } },
  "mcp.json": { mcpServers: { other: { command: "other" } } },
  "m.json": { file: { command: "file" } },
  [MARKETPLACE]: {},
};
const fields = (tag: string) =>
  fc.record(
    {
      skills: fc.constantFrom("./more", ["more/b"], ["./skills/a"], "./gone"),
      commands: fc.constantFrom("./extra", ["./extra/d.md"], { [`${tag}-named`]: { content: "Hello" } }),
      agents: fc.constantFrom("./agents", "./team", ["./team/f.md"]),
      hooks: fc.constantFrom("./h.json", { Stop: hook(tag) }, { hooks: { Setup: hook(tag) } }, [
        "./h.json",
        { PreCompact: hook(tag) },
      ]),
      mcpServers: fc.constantFrom("./m.json", { [tag]: { command: tag } }, { mcpServers: { file: { command: tag } } }),
    },
    { requiredKeys: [] },
  );

function inventoryOf(plugin: ReturnType<typeof read>) {
  const names = (items: { name: string }[] = []) => [...new Set(items.map(({ name }) => name))].toSorted();
  return {
    skills: names(plugin?.components.skills),
    commands: names(plugin?.components.commands),
    agents: names(plugin?.components.agents),
    hooks: [...new Set(plugin?.hooks.map(({ event, action }) => `${event} ${action.get("command").text}`))].toSorted(),
    servers: Array.from(plugin?.servers ?? [], ([name, server]) => `${name} ${server.get("command").text}`),
  };
}

const plugin = (manifests: (string | null)[]) =>
  fc
    .tuple(
      fc.subarray(Object.entries(FILES), { minLength: 1 }),
      fc.constantFrom(...manifests),
      fields("manifest"),
      fields("entry"),
    )
    .map(([files, path, manifest, entry]) => ({
      files: filesOf({
        ...Object.fromEntries(files),
        ...(path && { [path]: { name: "p", version: "1.0.0", ...manifest } }),
      }),
      entry: structuredClone(entry),
    }));

test("with no entry, the served files hold just the components that the release has with its entry", () => {
  fc.assert(
    fc.property(plugin([null, MANIFEST, ".kairo-plugin/plugin.json"]), ({ files, entry }) => {
      expect(inventoryOf(read(serve(files, entry), {}, MANIFEST))).toEqual(inventoryOf(read(files, entry)));
    }),
    { numRuns: 1000 },
  );
});

test("whichever host's manifest it has, what is served runs nothing that the release does not list", () => {
  const commandsOf = (found: ReturnType<typeof read>) =>
    found?.capabilities.filter(({ kind }) => kind !== "unreadable").map(({ kind, detail }) => `${kind} ${detail}`) ??
    [];
  fc.assert(
    fc.property(
      plugin([null, MANIFEST, ".cursor-plugin/plugin.json", ".codex-plugin/plugin.json", "plugin.json"]),
      ({ files, entry }) => {
        expect(commandsOf(read(files, entry))).toEqual(expect.arrayContaining(commandsOf(read(serve(files, entry)))));
      },
    ),
    { numRuns: 1000 },
  );
});

test("any text is written as JSON that holds whole characters", () => {
  const text = fc.string({ unit: fc.constantFrom("\\", "ud800", "\ud800", "\udc00", "a", '"') });
  fc.assert(
    fc.property(text, (value) => {
      expect(JSON.parse(clientJson({ value })).value).toBe(value.toWellFormed());
    }),
  );
});
