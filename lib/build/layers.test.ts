import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { folderOf } from "../testing/repository.ts";

test("the linter refuses an import across layers, and only that", () => {
  const importing = (path: string) => `import { a } from "${path}";\nexport const b = a;\n`;
  const refused = {
    "lib/format/a.ts": importing("../sources/home.ts"),
    "lib/format/b.ts": importing("node:fs/promises"),
    "lib/sources/a.ts": importing("../registry/access.ts"),
    "lib/host/install/a.ts": importing("../../../db/schema.ts"),
    "lib/host/b.ts": importing("next/server"),
    "lib/host/c.ts": 'export const b = await import("../server/serve.ts");\n',
    "lib/registry/a.ts": importing("../api/api.ts"),
    "lib/api/a.ts": importing("../../db/schema.ts"),
    "lib/server/a.ts": importing("../host/index.ts"),
    "lib/cli/commands/list.ts": importing("../../server/serve.ts"),
    "db/a.ts": importing("../lib/format/model.ts"),
    "app/search/a.ts": importing("../../db/schema.ts"),
  };
  const allowed = {
    "lib/cli/commands/serve.ts": importing("../../server/serve.ts"),
    "lib/host/d.ts": importing("../sources/home.ts"),
  };
  const cwd = folderOf({ ...refused, ...allowed, ".oxlintrc.json": readFileSync(".oxlintrc.json") });
  const { stdout } = spawnSync(resolve("node_modules/.bin/oxlint"), ["--format", "json"], { cwd, encoding: "utf8" });
  const flagged = JSON.parse(stdout).diagnostics.filter(({ code }: { code: string }) =>
    code.includes("no-restricted-imports"),
  );
  expect(new Set(flagged.map(({ filename }: { filename: string }) => filename))).toEqual(new Set(Object.keys(refused)));
});
