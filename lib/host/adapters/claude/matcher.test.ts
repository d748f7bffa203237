import { expect, test } from "vitest";
import { inOurWords } from "../../runtime/vocabulary.ts";
import { findEvent } from "./events.ts";
import { matches, meetsCondition } from "./matcher.ts";

const inHookWords = (tool, args) => findEvent("PreToolUse").hear(inOurWords({ tool, args }, []));

test.each([
  ["Bash", "bash", true],
  ["bash", "Bash", true],
  ["Edit, Write", "write", true],
  ["Edit", "NotebookEdit", false],
  ["mcp__db__.*", "mcp__db__query", true],
  ["*", "", true],
  ["Bash", "", false],
])("the matcher %j on %j is %s", (matcher, tool, isMatch) => {
  expect(matches(matcher, inHookWords(tool, {}))).toBe(isMatch);
});

test.each([
  ["Bash(git push*)", "bash", { command: "make && git  push origin" }, true],
  ["Bash(git commit:*)", "bash", { command: "git commit" }, true],
  ["Bash(git push *)", "bash", { command: "git status" }, false],
  ["Edit(./src/**/*.ts)", "edit", { filePath: "/srv/src/a.ts" }, true],
  ["Read(.env.[a-z]*)", "read", { filePath: ".env.local" }, true],
  ["Read(id_?sa)", "read", { filePath: "id_rsa" }, true],
  ["mcp__db", "mcp__db__drop", {}, true],
  ["Edit(*.env)", "write", { filePath: "a.env" }, true],
  ["Read(*.env)|Read(*.pem)", "read", { filePath: "a.env" }, true],
  ["Edit(*.ts)", "edit", { filePath: "a.py" }, false],
  ["Edit(*.ts)", "bash", { command: "a.ts" }, false],
])("the condition %s on %s %j is %s", (rule, tool, args, met) => {
  expect(meetsCondition(rule, inHookWords(tool, args))).toBe(met);
});
