import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../testing/scratch.ts";
import { createLifetime } from "../../runtime/lifetime.ts";
import { createShell } from "./shell.ts";

function open() {
  const [folder, lifetime, echo] = [scratch(), createLifetime(), vi.fn()];
  onTestFinished(() => lifetime.end(() => {}));
  return { $: createShell(folder, { lifetime, echo }), folder, echo };
}

test("a value is one word and stays text, bare or inside either kind of quotes", async () => {
  const { $, folder } = open();
  const value = fc
    .array(fc.constantFrom(...Array.from("ab '\"`$\\;*\n#(){}~é"), "$(touch x)", "${HOME}"), { maxLength: 8 })
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(value, async (text) => {
      const printed =
        await $`printf '[%s]' ${text} "<${text}>" '<${text}>' "$(printf %s. ${text})" ${[text, text]}`.text();
      expect(printed).toBe(`[${text}][<${text}>][<${text}>][${text}.][${text}][${text}]`);
    }),
    { numRuns: 80 },
  );
  expect(readdirSync(folder)).toEqual([]);
});

test("it rejects on a failure unless told not to, and echoes unless it is quiet", async () => {
  const { $, echo } = open();
  await expect($`echo out; echo err >&2; exit 3`.quiet()).rejects.toMatchObject({
    exitCode: 3,
    stdout: Buffer.from("out\n"),
    stderr: Buffer.from("err\n"),
  });
  expect((await $`echo said; exit 4`.nothrow()).exitCode).toBe(4);
  expect([(await $.nothrow()`exit 5`).exitCode, echo.mock.calls.flat().join("")]).toEqual([5, "said\n"]);
});

test("it has Bun's ways to set up and to read a command", async () => {
  const { $ } = open();
  const lines = [];
  for await (const line of $`printf 'a\nb'`.lines()) lines.push(line);
  const cat = $`cat`;
  const writer = cat.stdin.getWriter();
  await writer.write(Buffer.from("typed")).then(() => writer.close());
  expect([
    lines,
    await cat.text(),
    await $`cat < ${Buffer.from("[1]")}`.json(),
    await $`echo $A; pwd`.env({ A: "set" }).cwd("/").text(),
    await $`${{ raw: `echo a; echo ${$.escape("b'c")}` }}`.text(),
    await $`echo \${NONE:-x} \`echo y\``.text(),
    await (await $`printf z`.blob()).text(),
    $.braces("a{1,2}{x,y}"),
  ]).toEqual([["a", "b"], "typed", [1], "set\n/\n", "a\nb'c\n", "x y\n", "z", ["a1x", "a1y", "a2x", "a2y"]]);
});
