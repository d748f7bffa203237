import * as fc from "fast-check";
import { expect, test } from "vitest";
import { feedName, isFeedPluginName, releaseTag } from "./names.ts";

test.each([
  ["acme", "acme"],
  ["Acme", "Acme"],
  ["claude-code-workflows", "claude-code-workflows"],
  ["plugport", "plugport"],
  ["plugport-team", "plugport-team"],
  ["claude-plugins-official", "plugport-claude-plugins-official"],
  ["Agent-Skills", "plugport-Agent-Skills"],
  ["awesome-copilot", "plugport-awesome-copilot"],
  ["openai-curated", "plugport-openai-curated"],
  ["plugport-agent-skills", "plugport-plugport-agent-skills"],
])("the feed of %s is called %s", (marketplace, name) => {
  expect(feedName(marketplace)).toBe(name);
});

test("every marketplace gets a name that all clients take, and no two get the same", () => {
  const word = fc.constantFrom(
    ..."claude official anthropic plugins plugport - - . _ a healthcare".split(" "),
    "x".repeat(30),
  );
  const name = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) =>
    words
      .join("")
      .replace(/^[-._]+/, "a")
      .slice(0, 128),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 20, maxLength: 40 }), (names) => {
      for (const served of names.map(feedName)) {
        expect(served).toMatch(/^[a-z0-9-]{1,64}$/);
        expect(served).not.toMatch(
          /official-*(claude|anthropic)|(claude|anthropic)-*official|^(claude|anthropic)-*plugins|^healthcare$/,
        );
      }
      expect(new Set(names.map(feedName)).size).toBe(names.length);
    }),
  );
});

test("a plugin's name is one that Copilot CLI takes, and a tag one that git takes", () => {
  const names = ["a-b", "Up", "a.b", "a".repeat(64), "Up_Case", "a..b", "a.", "a".repeat(65)];
  expect(names.filter(isFeedPluginName)).toEqual(names.slice(0, 4));
  expect([releaseTag("lib", "1.0.0+77aa88bb"), releaseTag("lib", "1.0.0-a.lock")]).toEqual([
    "lib--v1.0.0+77aa88bb",
    null,
  ]);
});
