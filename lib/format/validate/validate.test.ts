import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorkingTree } from "../../sources/working-tree.ts";
import { registryWith } from "../../testing/registry.ts";
import {
  createRepository,
  executable,
  folderOf,
  guardOf,
  MANIFEST,
  MARKETPLACE,
  marketplaceOf,
  within,
  writeFiles,
} from "../../testing/repository.ts";
import { subjectOf } from "./subject.ts";
import { validate } from "./validate.ts";

async function check(path: string, { strict = false, since = "" } = {}) {
  const subject = subjectOf(path, !path.endsWith(".json"), false);
  const { tree, start, at } = await openWorkingTree(subject.folder);
  const then = since ? { ref: since, ...(await at(since)) } : undefined;
  const result = await validate(tree, start, subject, { strict, since: then }).finally(() => then?.tree.close());
  return { ...result, codes: result.diagnostics.map(({ code }) => code) };
}

const manifest = (fields: object) => ({ [MANIFEST]: { name: "p", version: "1.0.0", ...fields } });
const ROOT = "${CLAUDE_PLUGIN_ROOT}";

test.each([
  ["misspelt-key", manifest({ Desription: "" }), '"Desription"', '"description"'],
  [
    "misspelt-key",
    { "commands/c.md": "---\nname: c\nallowed-tool: Bash\n---" },
    "allowed-tool: Bash",
    '"allowed-tools"',
  ],
  ["misspelt-key", { ".mcp.json": { s: { command: "x", arg: [] } } }, '"arg"', '"args"'],
  ["misspelt-key", { "hooks/hooks.json": { Stop: [{ macther: "", hooks: [] }] } }, '"macther"', '"matcher"'],
  ["unknown-key", manifest({ strict: true }), '"strict"', "marketplace.json"],
  ["unknown-event", { "hooks/hooks.json": { hooks: { pretooluse: [] } } }, '"pretooluse"', '"PreToolUse"'],
  ["invalid-matcher", guardOf(["true"], "Edit|*"), '"Edit|*"', "regular expression"],
  ["invalid-matcher", guardOf(["true"], "Bash(git push:*)"), '"Bash(git push:*)"', '"if"'],
  ["script-missing", { ...guardOf([`sh ${ROOT}/gaurd.sh`]), "guard.sh": "" }, `"sh ${ROOT}/gaurd.sh"`, '"guard.sh"'],
  ["script-missing", guardOf(["./check.sh"]), '"./check.sh"', "Commit"],
  ["script-missing", guardOf(["bash ${PLUGIN_ROOT:-.}/gone"]), '"bash ${PLUGIN_ROOT:-.}/gone"', "Commit"],
  ["script-not-executable", { ...guardOf([`${ROOT}/g`]), g: executable("#!/bin/sh\r\n") }, `"${ROOT}/g"`, "LF"],
  ["invalid-matcher", guardOf(["true"], "Edit|Wrte"), '"Edit|Wrte"', '"Write"'],
  ["invalid-server", { ".mcp.json": { s: { type: "htp", url: "https://example.invalid" } } }, '"htp"', '"http"'],
  ["repeated-key", { "hooks/hooks.json": '{ "Stop": [],\n "Stop": [] }' }, '"Stop"', "Merge"],
  ["misspelt-key", manifest({ userConfig: { k: { titel: "" } } }), '"titel"', '"title"'],
  ["path-missing", { ".cursor-plugin/plugin.json": { name: "p", skills: "./gone" } }, '"./gone"', "path"],
  [
    "script-missing",
    { ".mcp.json": { s: { command: "node", args: [`${ROOT}/dist/s.js`] } } },
    `"${ROOT}/dist/s.js"`,
    "Commit",
  ],
  ["script-not-executable", { ...guardOf([`${ROOT}/g.sh`]), "g.sh": "" }, `"${ROOT}/g.sh"`, "chmod"],
  [
    "loose-front-matter",
    { "agents/a.md": "---\r\nname: a\r\ndescription: Use: now\r\n---" },
    "description: Use: now",
    "quotes",
  ],
  ["files-disagree", { ".codex-plugin/plugin.json": { name: "p", version: "0.9.0" } }, '"0.9.0"', "agree"],
  ["unportable-path", { ...manifest({ commands: "c.md" }), "c.md": "" }, '"c.md"', '"./c.md"'],
  ["dependency-missing", manifest({ dependencies: ["gone"] }), '"p"', "List it"],
])("%s is a warning that points at what it found (%#)", async (code, files, found, fix) => {
  const all = marketplaceOf({ p: files });
  const { ok, diagnostics } = await check(folderOf(all));
  expect([ok, diagnostics]).toMatchObject([
    true,
    [{ severity: "warning", code, found, hint: expect.stringContaining(fix) }],
  ]);
  const [{ file, line, column }] = diagnostics;
  const text = typeof all[file] === "string" ? all[file] : JSON.stringify(all[file], null, 2);
  expect(text.split("\n")[line - 1].slice(column - 1)).toContain(found);
  expect((await check(folderOf(all), { strict: true })).ok).toBe(false);
});

test("two skills of one name are a warning", async () => {
  const skill = "---\nname: same\n---\n";
  const { diagnostics } = await check(
    folderOf(marketplaceOf({ p: { "skills/a/SKILL.md": skill, "skills/b/SKILL.md": skill } })),
  );
  expect(diagnostics).toMatchObject([{ code: "duplicate-component", file: "plugins/p/skills/b/SKILL.md" }]);
});

test("commands that are right, or that cannot be known, give no warning", async () => {
  const commands = [
    `"${ROOT}/my dir/g.sh"`,
    `cd ${ROOT}/data && ${ROOT}/node_modules/.bin/x`,
    `cat ${ROOT}/$NAME.md > ./out.txt`,
    `./gradlew check >> ${ROOT}/log.txt`,
    `[ -f ${ROOT}/a.env ] && source ${ROOT}/a.env`,
  ];
  const files = { ...guardOf(commands, "mcp__.*|Edit"), "my dir/g.sh": executable("") };
  expect((await check(folderOf(marketplaceOf({ p: files })))).codes).toEqual([]);
});

test("a range is an error wherever it would count, and hides no other fault", async () => {
  const plugins = [
    { name: "p", source: "./plugins/p" },
    { name: "q", source: { source: "github", repo: "a/q" }, version: "1.x" },
    { name: "r", source: { source: "npm", package: "r", version: "latest" } },
  ];
  const files = marketplaceOf({ p: { ...manifest({ version: "^1.2.0" }), ...guardOf(["true"], "(") } }, { plugins });
  const { ok, codes } = await check(folderOf(files));
  expect([ok, ...codes]).toEqual([
    false,
    "version-not-exact",
    "invalid-matcher",
    "version-not-exact",
    "version-not-exact",
  ]);
});

test.each([
  [{ source: "github" }, "missing-field"],
  [{ source: "github", repo: "a/b", sha: "abc123" }, "invalid-source"],
  [{ source: "url", url: "https://example.invalid/a", ref: "--upload-pack=x" }, "invalid-source"],
  [{ source: "git-subdir", url: "a/b", path: "../x" }, "invalid-source"],
  [{ source: "github", repo: "a/b", branch: "main" }, "misspelt-key"],
  [{ source: "github", repo: "a/b", path: "x" }, "unportable-source"],
  [{ source: "gihub", repo: "a/b" }, "unsupported-source"],
  [{ source: "url", url: "http://user:s3cret@example.invalid/a" }, "source-not-https"],
  ["plugins/p", "unportable-source"],
  ["../../plugins/p", "source-outside"],
])("the source %j is reported as %s", async (source, code) => {
  const { codes, diagnostics } = await check(folderOf(marketplaceOf({ p: {} }, { plugins: [{ name: "p", source }] })));
  expect(codes).toEqual([code]);
  expect(JSON.stringify(diagnostics)).not.toContain("s3cret");
});

test("a marketplace, a plugin and a manifest can each be named", async () => {
  const root = folderOf({
    ...marketplaceOf({ p: { ".codex-plugin/plugin.json": { name: "p", version: "2.0.0" } } }),
    "lone.json": { id: "lone", version: "3.0.0", tools: [{ path: "t.py" }] },
    "k/package.json": { name: "@a/k", version: "4.0.0", dependencies: { "@kodine-ai/plugin": "1" } },
  });
  const paths = [
    "",
    MARKETPLACE,
    ".claude-plugin",
    "plugins/p",
    `plugins/p/${MANIFEST}`,
    "plugins/p/.codex-plugin/plugin.json",
    "lone.json",
    "k",
  ];
  const results = await Promise.all(paths.map((path) => check(join(root, path))));
  expect(
    results.map(({ marketplace, plugins: [only] }) => `${marketplace} ${only.name}@${only.declaredVersion}`),
  ).toEqual([
    "acme p@1.0.0",
    "acme p@1.0.0",
    "acme p@1.0.0",
    "null p@1.0.0",
    "null p@1.0.0",
    "null p@2.0.0",
    "null lone@3.0.0",
    "null k@4.0.0",
  ]);
  await expect(check(join(root, "plugins"))).rejects.toMatchObject({ code: "nothing-to-validate" });
  expect(await check(folderOf({ [MARKETPLACE]: "{,}" }))).toMatchObject({
    ok: false,
    diagnostics: [{ code: "invalid-json", column: 2 }],
  });
});

test("it reads what git does not ignore, runs nothing, and agrees with a registry", async () => {
  const { repository, get } = await registryWith({ p: { ".gitignore": "*.log\nbuild/", ".env.example": "" } });
  writeFiles(repository.path, within("plugins/p", { "a.log": "", "build/x": "" }));
  repository.git("config", "core.fsmonitor", "touch plugins/p/ran #");
  const { release } = await get("/plugins/acme/p/spec");
  for (const path of ["", "plugins/p"])
    expect((await check(join(repository.path, path))).plugins).toMatchObject([{ release }]);
  writeFiles(repository.path, { "plugins/p/new.md": "" });
  expect((await check(repository.path)).plugins[0].release).not.toBe(release);
});

test("--since fails when content or an entry changed and the version did not", async () => {
  const names = ["same", "edited", "raised", "picked", "worded", "crlf"];
  const files = marketplaceOf(Object.fromEntries(names.map((name) => [name, { "a.md": "a\n" }])));
  const repository = createRepository({ ...files, ".gitattributes": "plugins/crlf/*.md eol=crlf" });
  const changes = { picked: { commands: "./a.md" }, worded: { description: "New" } };
  const plugins = [...names, "new"].map((name) => ({ name, source: `./plugins/${name}`, ...changes[name] }));
  writeFiles(repository.path, {
    ...marketplaceOf(
      { raised: { ...manifest({ name: "raised", version: "1.0.1" }), "a.md": "b" }, new: {} },
      { plugins },
    ),
    "plugins/edited/a.md": "b",
    "plugins/crlf/a.md": "a\r\n",
  });
  expect((await check(repository.path, { since: "HEAD" })).diagnostics).toMatchObject([
    {
      code: "version-not-raised",
      plugin: "edited",
      file: `plugins/edited/${MANIFEST}`,
      line: 3,
      message: expect.stringContaining("a.md"),
    },
    { code: "version-not-raised", plugin: "picked", message: expect.stringContaining("its entry") },
  ]);
  expect((await check(join(repository.path, "plugins/edited"), { since: "main" })).ok).toBe(false);
  await expect(check(repository.path, { since: "--all" })).rejects.toMatchObject({ code: "ref-missing" });
});
