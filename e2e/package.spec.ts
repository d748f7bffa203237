import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { folderOf, guardOf, MANIFEST, marketplaceOf, writeFiles } from "../lib/testing/repository.ts";
import { expect, test } from "./fixtures.ts";

const consumers = { plugport: process.env.E2E_CONSUMER ?? "", "plugport-cli": process.env.E2E_SMALL_CONSUMER ?? "" };

/** What each example of the manual prints, in their order. */
const PRINTS = [
  /recover-work[^]*block/,
  /^direct\/standup notes:standup@7\n$/,
  /^hook make test\n\[\]\n$/,
  /^\[ 'api_key' \]\ntrue\n$/,
  /shared branch/,
  /^false\n$/,
  /^\{ success: true, data: 'UTC' \}\n200\n$/,
];

for (const [name, consumer] of Object.entries(consumers)) {
  test(`the manual's examples compile against ${name} and run, with neither Next nor a database`, async ({ user }) => {
    const manual = ["host", "runtime", "systems"].map((page) => readFileSync(`docs/${page}.md`, "utf8")).join("");
    const examples = Array.from(manual.matchAll(/```ts\n([^]*?)```/g), ([, code]) =>
      code.replaceAll('from "plugport/', `from "${name}/`),
    );
    expect(examples).toHaveLength(PRINTS.length);
    writeFiles(consumer, {
      ...Object.fromEntries(examples.map((code, at) => [`example${at}.ts`, code])),
      "wrong.ts": `import { createHost } from "${name}/host";\n// @ts-expect-error\nawait (await createHost()).install(5);\n`,
      "wrong-tool.ts": `import { tool } from "${name}/kodine";\n// @ts-expect-error\ntool({ description: "", args: { n: tool.schema.number() }, execute: ({ n }) => n });\n`,
      "tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", target: "es2022", types: [] } },
      "loaded.cjs":
        'process.on("exit", () => console.error(Object.keys(require.cache).filter((path) => /node_modules.(?!plugport)/.test(path)).join()));',
    });
    expect(await user.start(resolve("node_modules/.bin/tsc"), [], { cwd: consumer }).ended).toMatchObject({
      status: 0,
      stdout: "",
    });

    await user.serve();
    const userConfig = { api_key: { type: "string", sensitive: true, required: true } };
    const weather = { [MANIFEST]: { name: "weather", version: "1.0.0", userConfig }, "skills/radar/SKILL.md": "" };
    await user.json("marketplace", "add", folderOf(marketplaceOf({ weather })));
    for (const [at, printed] of PRINTS.entries()) {
      const args = ["--require", join(consumer, "loaded.cjs"), join(consumer, `example${at}.js`)];
      const ran = await user.start(process.execPath, args, { cwd: folderOf({}) }).ended;
      expect(ran).toEqual({ status: 0, stdout: expect.stringMatching(printed), stderr: "\n" });
    }
  });
}

test("the small package is alone, installs and runs a plugin, and says where the server is", async ({ user }) => {
  const modules = join(consumers["plugport-cli"], "node_modules");
  const run = (...args: string[]) => user.start(join(modules, ".bin/plugport"), args).ended;
  expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["plugport-cli"]);
  expect(
    statSync(
      join(
        modules,
        "..",
        readdirSync(join(modules, "..")).find((name) => name.endsWith(".tgz")),
      ),
    ).size,
  ).toBeLessThan(2_000_000);

  await run("install", folderOf(guardOf(["exit 2"])), "--enable", "--scope", "user");
  expect((await run("emit", "tool.before")).stdout).toMatch(/^block/);
  expect(await run("serve")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Install the plugport package"),
  });
});
