import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readAll, readOne } from "../../testing/read.ts";
import { link, MANIFEST, MARKETPLACE } from "../../testing/repository.ts";

const listing = (plugins: unknown[], header = {}) => ({ name: "acme", plugins, ...header });

test("each kind of bad entry is reported by name, and stops no other", async () => {
  const { entries } = await readAll({
    "good/README.md": "",
    [MARKETPLACE]: listing([
      null,
      { name: "../up", source: "./good" },
      { name: "no-source" },
      { name: "missing", source: "./missing" },
      { name: "outside", source: "../../good" },
      { name: "absolute", source: "/etc" },
      { name: "future", source: { source: "future" } },
      { name: "hub", source: { source: "github", repo: "a/b" } },
      { name: "kairo", source: { npm: "a", version: "1.0.0" } },
      { name: "named", source: "./good", format: "future" },
      { name: "good", source: "./good", version: "1.0.0" },
    ]),
  });
  expect(entries.map(({ name, status, codes }) => [name, status, ...codes].join(" "))).toEqual([
    "(entry 1) invalid invalid-field",
    "../up invalid invalid-name",
    "no-source invalid missing-field",
    "missing invalid source-missing",
    "outside invalid source-outside",
    "absolute invalid source-outside",
    "future unsupported unsupported-source",
    "hub remote",
    "kairo remote unportable-source",
    "named unsupported unsupported-format",
    "good ok",
  ]);
});

test.each([
  ["plugins/p"],
  [" ./plugins/p/ "],
  [".\\plugins\\p"],
  ["./alias"],
  [{ source: "local", path: "./plugins/p" }],
  [{ path: "plugins/p" }],
])("the source %j is the same folder", async (source) => {
  expect(await readOne({}, { source }, { alias: link("plugins/p") })).toMatchObject({
    status: "ok",
    folder: "plugins/p",
  });
});

test("a source is tried from the root, then under pluginRoot, then beside the file", async () => {
  const { entries } = await readAll({
    ...Object.fromEntries(
      ["a", "all/a", "all/b", ".claude-plugin/b", ".claude-plugin/c"].map((folder) => [`${folder}/x`, ""]),
    ),
    [MARKETPLACE]: listing(
      ["a", "b", "c"].map((name) => ({ name, source: name })),
      { metadata: { pluginRoot: "./all" } },
    ),
  });
  expect(entries).toMatchObject([{ folder: "a" }, { folder: "all/b" }, { folder: ".claude-plugin/c" }]);
});

test("several files merge by name, the first winning, and a broken one stops no other", async () => {
  const marketplace = await readAll({
    "p/x": "",
    ".kairo-plugin/marketplace.json": "{ broken",
    [MARKETPLACE]: listing(
      [
        { name: "a", source: "./p", description: "first" },
        { name: "a", source: "./p" },
      ],
      { trustLevel: " Official" },
    ),
    "marketplace.json": {
      name: "other",
      plugins: [
        { name: "A", source: "./p" },
        { name: "b", source: "./p" },
      ],
    },
  });
  expect(marketplace).toMatchObject({
    name: "acme",
    claimedTrust: "official",
    diagnostics: [{ code: "invalid-json" }, { code: "duplicate-entry" }, { code: "files-disagree" }],
  });
  expect(marketplace.entries).toMatchObject([
    { name: "a", plugin: { listing: { description: "first" } } },
    { name: "b" },
  ]);
});

test("a marketplace file may be named by its path", async () => {
  const { entries } = await readAll(
    { "team/p/x": "", "team/list.json": listing([{ name: "p", source: "./p" }]) },
    "team/list.json",
  );
  expect(entries).toMatchObject([{ status: "ok", folder: "team/p" }]);
});

test.each([
  [{ "README.md": "" }, /No marketplace.json was found/],
  [{ "marketplace.json": { apps: [] } }, /has no list of plugins/],
  [{ [MARKETPLACE]: '{\n "plugins": [,] }' }, /marketplace.json:2:14/],
  [{ [MARKETPLACE]: JSON.stringify(listing(Array.from({ length: 50_001 }, () => 0))) }, /may list 50,000 entries/],
])("what is no marketplace is refused with the cause (%#)", async (files, message) => {
  await expect(readAll(files)).rejects.toThrow(message);
});

test("no value in an entry, a manifest or a hook file can crash the reader", async () => {
  const keys = fc.constantFrom(
    ..."name version skills commands agents hooks mcpServers lspServers dependencies experimental monitors settings author source command args env matcher content permissions PreToolUse __proto__".split(
      " ",
    ),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 5, "", ".", "../x", "1.0.0", "a@b@c", "\ud800"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(keys, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const fields = fc.dictionary(keys, value, { maxKeys: 2 });
  await fc.assert(
    fc.asyncProperty(fields, fields, fields, async (entry, manifest, hooks) => {
      const { status, diagnostics, codes } = await readOne(
        { [MANIFEST]: manifest, "hooks/hooks.json": hooks, ".mcp.json": hooks },
        entry,
      );
      expect(codes).not.toContain("reader-failed");
      expect(diagnostics.some(({ severity }) => severity === "error")).toBe(status === "invalid");
    }),
  );
});
