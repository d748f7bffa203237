import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inCallersWords, inDialect, inOurWords } from "./vocabulary.ts";

test("a call comes back from any dialect as it went in", () => {
  const args = fc.record(
    { filePath: fc.string(), oldString: fc.string(), newString: fc.string(), other: fc.jsonValue() },
    { requiredKeys: [], noNullPrototype: true },
  );
  const dialect = fc.constantFrom("claude", "superqode", "kairo");
  fc.assert(
    fc.property(fc.constantFrom("read", "write", "edit", "bash", "mine"), args, dialect, (tool, ours, theirs) => {
      const { names, args: spelt } = inDialect({ tool, args: ours }, theirs);
      const call = { tool: names[0], args: spelt };
      expect(inOurWords(call, [])).toEqual({ tool, args: ours });
      expect(inCallersWords(ours, call)).toEqual(spelt);
    }),
  );
});

test.each([
  ["mcp__db__drop_table", "db_drop_table", "mcp__db__drop_table", "mcp_db_drop_table"],
  ["p_db_drop", "p_db_drop", "mcp__plugin_p_db__drop", "mcp_p_db_drop"],
  ["mcp__plugin_p_db__drop", "p_db_drop", "mcp__plugin_p_db__drop", "mcp_p_db_drop"],
  ["p_db_admin_drop", "p_db_admin_drop", "mcp__plugin_p_db_admin__drop", "mcp_p_db_admin_drop"],
  ["db_drop", "db_drop", "db_drop", "db_drop"],
])("%s is %s to Kodine, %s to Claude Code and %s to SuperQode", (tool, ...names) => {
  const call = inOurWords(
    { tool },
    ["db", "db_admin"].map((name) => ({ plugin: "p", name })),
  );
  expect([call.tool, inDialect(call, "claude").names[0], inDialect(call, "superqode").names[0]]).toEqual(names);
});
