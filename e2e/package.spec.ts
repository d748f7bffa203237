import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeFiles } from "../lib/testing/repository.ts";
import { expect, test } from "./fixtures.ts";

const consumer = process.env.E2E_CONSUMER ?? "";

test("the manual's example compiles against the package's types and runs, with neither Next nor a database", async ({
  user,
}) => {
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync("docs/host.md", "utf8")) ?? [];
  writeFiles(consumer, {
    "example.ts": example,
    "wrong.ts":
      'import { createHost } from "plugport/host";\n// @ts-expect-error\nawait (await createHost()).install(5);\n',
    "tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", target: "es2022", types: [] } },
    "loaded.cjs":
      'process.on("exit", () => console.error(Object.keys(require.cache).filter((path) => path.includes("node_modules")).join()));',
  });
  expect(await user.start(resolve("node_modules/.bin/tsc"), [], { cwd: consumer }).ended).toMatchObject({
    status: 0,
    stdout: "",
  });

  await user.serve();
  const ran = await user.start(process.execPath, [
    "--require",
    join(consumer, "loaded.cjs"),
    join(consumer, "example.js"),
  ]).ended;
  expect(ran).toEqual({ status: 0, stdout: expect.stringMatching(/recover-work[^]*block/), stderr: "\n" });
});
