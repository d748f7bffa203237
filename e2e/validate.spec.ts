import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import {
  createRepository,
  guardOf,
  MANIFEST,
  MARKETPLACE,
  marketplaceOf,
  writeFiles,
} from "../lib/testing/repository.ts";
import { expect, PACKAGE_ROOT, test } from "./fixtures.ts";

const CLI = join(PACKAGE_ROOT, "dist/cli.js");

test("what init makes passes --strict, and init replaces nothing", async ({ user }) => {
  await user.json("init", "--name", "acme");
  writeFiles(user.project, {
    [MARKETPLACE]: readFileSync(join(user.project, MARKETPLACE), "utf8").replaceAll("\n", "\r\n"),
  });
  const formats = ["claude", "kodine", "superqode", "downcity"];
  for (const format of formats) {
    await user.json("init", "plugin", `plugins/my-${format}`, "--format", format);
    expect((await user.json("validate", `plugins/my-${format}`, "--strict")).plugins).toMatchObject([{ format }]);
  }
  const listing = readFileSync(join(user.project, MARKETPLACE), "utf8");
  expect(listing).not.toMatch(/[^\r]\n/);
  expect((await user.json("validate", "--strict")).plugins.map(({ format }) => format)).toEqual(["claude", ...formats]);
  expect(await user.run("init")).toMatchObject({ status: 1, stderr: expect.stringContaining("nothing was written") });
  expect(readFileSync(join(user.project, MARKETPLACE), "utf8")).toBe(listing);
  expect((await user.json("validate", join(PACKAGE_ROOT, "marketplace"), "--strict")).diagnostics).toEqual([]);
});

test("a problem is shown in its line with its fix, repeats are grouped, and --strict decides the exit", async ({
  user,
}) => {
  const typo = (name: string) => ({ [MANIFEST]: { name, version: "1.0.0", licence: "\u001b[2J" } });
  writeFiles(user.project, marketplaceOf({ p: typo("p"), q: typo("q") }));
  expect(await user.run("validate")).toEqual({
    status: 0,
    stderr: "",
    stdout: String.raw`warning "licence" is not a known key. [misspelt-key]
  plugins/p/.claude-plugin/plugin.json:4:3
  3 │   "version": "1.0.0",
  4 │   "licence": "\u001b[2J"
    │   ^^^^^^^^^
  fix: Did you mean "license"?
  1 more like it:
    plugins/q/.claude-plugin/plugin.json:4:3

✓ acme (2 entries: 2 read) is valid, with 2 warnings.
`,
  });
  expect((await user.run("validate", "--strict")).status).toBe(1);
});

test("in GitHub Actions it annotates by the repository's paths, and a publisher's text is no command", async ({
  user,
}) => {
  const repository = createRepository(marketplaceOf({ p: {} }));
  writeFiles(join(repository.path, "plugins/p"), guardOf(["true"], "(%0A::error::x"));
  const options = { cwd: join(repository.path, "plugins"), more: { GITHUB_ACTIONS: "true" } };
  const { status, stdout } = await user.start(process.execPath, [CLI, "validate", "p", "--since", "HEAD"], options)
    .ended;
  const [error, warning, pause] = stdout.split("\n");
  expect(status).toBe(1);
  expect(error).toMatch(
    /^::error file=plugins\/p\/\.claude-plugin\/plugin\.json,line=3,col=14,title=version-not-raised::/,
  );
  expect(warning).toMatch(/^::warning file=plugins\/p\/hooks\/hooks\.json,.*\(%250A::error::x/);
  expect(stdout.endsWith(`::${pause.replace("::stop-commands::", "")}::\n`)).toBe(true);
});

test("input past a limit is refused by name within a small heap", async ({ user }) => {
  const refusal = async (files: object, sizes: Record<string, number> = {}) => {
    writeFiles(user.project, { plugins: null, ...marketplaceOf({ p: {} }), ...files });
    for (const [path, mebibytes] of Object.entries(sizes)) {
      writeFiles(user.project, { [path]: "" });
      truncateSync(join(user.project, path), mebibytes * 2 ** 20 + 1);
    }
    const { stdout } = await user.start(process.execPath, ["--max-old-space-size=96", CLI, "validate", "--json"]).ended;
    return JSON.parse(stdout).diagnostics.map(({ message }) => message.replace(/.*limit: /, ""));
  };
  expect(await refusal({}, { [MARKETPLACE]: 32 })).toEqual(["a marketplace file may hold 32 MiB."]);
  expect(await refusal({ [MARKETPLACE]: "[".repeat(30_000_000) })).toEqual(["nesting may reach 64 levels."]);
  expect(await refusal({ [MARKETPLACE]: `{"plugins":[${"{},".repeat(10_000_000)}{}]}` })).toEqual([
    "a JSON file may hold 2,000,000 values.",
  ]);
  expect(await refusal({}, { [`plugins/p/${MANIFEST}`]: 1 })).toEqual(["a manifest may hold 1 MiB."]);
  expect(await refusal({}, { "plugins/p/a": 100 })).toEqual(["one file may hold 100 MiB."]);
  expect(await refusal({}, { "plugins/p/a": 99, "plugins/p/b": 99, "plugins/p/c": 99 })).toEqual([
    "a plugin may hold 256 MiB.",
  ]);
});

test("the schemas that a registry serves accept its own marketplace", async ({ user, request }) => {
  const { Ajv2020 } = await import("ajv/dist/2020.js");
  const { url } = await user.serve();
  const loadSchema = async (address: string) => (await request.get(new URL(address, `${url}/schemas/`).href)).json();
  const accepts = await new Ajv2020({ loadSchema, strictTypes: false }).compileAsync(
    await loadSchema("marketplace.json"),
  );
  const own = JSON.parse(readFileSync(join(PACKAGE_ROOT, "marketplace", MARKETPLACE), "utf8"));
  expect([
    accepts(own),
    accepts({ ...own, plugins: [{ name: "p", source: { source: "github", rep: "a/b" } }] }),
  ]).toEqual([true, false]);
});
