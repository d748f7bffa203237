import { expect, test } from "vitest";
import { readOne } from "../../testing/read.ts";
import { executable, link, MANIFEST } from "../../testing/repository.ts";

test("a link within the repository gives the same digest as a copy", async () => {
  const common = { "common/skills/a/SKILL.md": "Do it.", "common/run.sh": executable("true") };
  const linked = await readOne(
    { skills: link("../../common/skills"), "run.sh": link("../../common/run.sh") },
    {},
    common,
  );
  const copied = await readOne({ "skills/a/SKILL.md": "Do it.", "run.sh": executable("true") });
  expect(linked.codes).toEqual([]);
  expect(linked.plugin?.digest).toBe(copied.plugin?.digest);
});

test.each([
  ["/etc/hostname", "link-outside"],
  ["../../../elsewhere", "link-outside"],
  ["nothing", "link-dangles"],
  ["../../.env", "link-dangles"],
  ["bad", "link-loops"],
  [".", "link-loops"],
  ["../..", "link-loops"],
])("a link to %s is left out, with a warning that names it", async (target, code) => {
  const { paths, diagnostics } = await readOne({ bad: link(target) }, {}, { ".env": "SECRET=1" });
  expect(paths).toEqual([MANIFEST]);
  expect(diagnostics).toMatchObject([{ severity: "warning", code, file: "plugins/p/bad" }]);
});

test("links that multiply are stopped at the limit", async () => {
  const levels = Array.from({ length: 30 }, (_, n) =>
    ["a", "b"].map((name) => [`bomb/${n}/${name}`, link(`../${n + 1}`)]),
  ).flat();
  const { status, diagnostics } = await readOne(
    { bomb: link("../../bomb/0") },
    {},
    { ...Object.fromEntries(levels), "bomb/30/leaf": "x" },
  );
  expect(status).toBe("invalid");
  expect(diagnostics.at(-1)?.message).toContain("20,000 files");
});

test("outside git, .git, node_modules and .env files are skipped", async () => {
  const { paths } = await readOne({
    ".env.local": "A=1",
    "deep/.env": "A=1",
    "node_modules/x/index.js": "",
    ".git/config": "",
  });
  expect(paths).toEqual([MANIFEST]);
});
