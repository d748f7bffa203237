import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { isPlugportError } from "../../../format/errors.ts";
import { SETTING_TYPES } from "../../../format/model.ts";
import { cloneOf, diagnosticsOf, heard, installing, manifestOf, saysOf, sharedFilesOf } from "../../../testing/host.ts";
import { folderOf, guardOf, writeFiles } from "../../../testing/repository.ts";
import { parseValue } from "./values.ts";

const userConfig = {
  api_key: { type: "string", sensitive: true, required: true },
  units: { type: "string", options: ["metric", "imperial"], default: "metric" },
  days: { type: "number", min: 1, max: 7 },
};
const WEATHER = {
  ...manifestOf("weather", { userConfig }),
  ...saysOf("$CLAUDE_PLUGIN_OPTION_API_KEY $CLAUDE_PLUGIN_OPTION_UNITS$PLUGPORT_SETTING_ACME_WEATHER__API_KEY"),
  "commands/go.md": "In ${user_config.units} with [${user_config.api_key}]",
};

test("a plugin that lacks a required setting is enabled, and does not run until it has it", async () => {
  const { host } = await installing({ weather: WEATHER });
  expect(await host.install(["weather"], { enable: true })).toMatchObject([
    { enabled: true, missingSettings: ["api_key"] },
  ]);
  expect(await diagnosticsOf(host)).toEqual(["needs-configuration"]);
  vi.stubEnv("PLUGPORT_SETTING_ACME_WEATHER__API_KEY", "from-environment");
  expect([await heard(host), await host.list()]).toMatchObject([
    ["from-environment metric"],
    [{ missingSettings: [] }],
  ]);
});

test("a secret stays out of the project, of prompts and of what is shown, and outlasts an update", async () => {
  const { host, release } = await installing({ weather: WEATHER });
  await host.install(["weather"]);
  await host.enable("weather", { settings: { API_KEY: " dummy-secret\r\n", units: "Imperial", days: "3" } });
  await release("weather", "2.0.0", {}, { userConfig });
  await host.update();
  expect([await heard(host), (await host.start()).commands[0].body]).toEqual([
    ["dummy-secret imperial"],
    "In imperial with []",
  ]);
  expect(JSON.parse(sharedFilesOf(host)[0]).plugins["acme/weather"].settings).toEqual({ days: 3, units: "imperial" });
  expect(JSON.stringify([sharedFilesOf(host), await host.show("weather"), await host.doctor()])).not.toContain(
    "dummy-secret",
  );
  const [personal] = readdirSync(join(host.home, "projects"));
  expect(statSync(join(host.home, "projects", personal)).mode & 0o077).toBe(0);

  const colleague = await cloneOf(host);
  expect(await colleague.trust()).toMatchObject([{ missingSettings: ["api_key"] }]);
  expect(await host.configure("weather", { settings: { api_key: null } })).toMatchObject({
    missingSettings: ["api_key"],
  });
});

test("a prompt is repeated until the answer fits", async () => {
  const askSetting = vi.fn().mockReturnValueOnce("nine").mockReturnValueOnce("4");
  const days = { ...userConfig.days, required: true };
  const { host } = await installing(
    { p: manifestOf("p", { userConfig: { days, units: userConfig.units } }) },
    { askSetting },
  );
  await host.install(["p"], { enable: true });
  expect(askSetting.mock.calls.map(([, { key }, fault]) => [key, fault])).toEqual([
    ["days", null],
    ["days", "Give a number from 1 up to 7."],
  ]);
  expect((await host.show("p")).settings).toMatchObject([
    { value: 4, from: "file" },
    { value: "metric", from: "default" },
  ]);
});

test("a wrong key or value changes nothing", async () => {
  const { host } = await installing({ weather: WEATHER });
  await host.install(["weather"]);
  const before = sharedFilesOf(host);
  await expect(host.enable("weather", { settings: { unit: "x" } })).rejects.toMatchObject({
    hint: 'Did you mean "units"?',
  });
  for (const settings of [{ units: "kelvin" }, { days: "8" }, { days: "" }, { api_key: " " }])
    await expect(host.enable("weather", { settings })).rejects.toMatchObject({ code: "invalid-setting" });
  expect(sharedFilesOf(host)).toEqual(before);
});

test("a value typed into the project file is read by its type, and a wrong one is pointed out", async () => {
  const onWarning = vi.fn();
  const { host, read } = await installing({ weather: WEATHER }, { onWarning });
  await host.install(["weather"], { enable: true, settings: { days: 3, units: "metric" } });
  writeFiles(host.project, {
    "plugport.json": read("plugport.json").replace('"metric"', '" Imperial"').replace('"days": 3', '"days": "n/a"'),
  });
  await host.sync({ yes: true });
  expect(onWarning.mock.calls).toMatchObject([[{ code: "invalid-setting", message: expect.stringContaining("days") }]]);
  expect((await host.show("weather")).settings).toMatchObject([
    {},
    { value: "imperial", fault: null },
    { fault: expect.stringContaining("a number") },
  ]);
});

test("a setting reaches a shell as one word, and is never run", async () => {
  const hooks = guardOf([
    "printf '[%s]' ${user_config.word} \"${user_config.word}\" '${user_config.word}' >&2; exit 2",
  ]);
  const { host } = await installing({
    p: { ...manifestOf("p", { userConfig: { word: { type: "string" } } }), ...hooks },
  });
  const word = `a $(touch ran) '" b`;
  await host.install(["p"], { enable: true, settings: { word } });
  expect((await (await host.start()).emit("tool.before", {})).reason).toBe(`[${word}]`.repeat(3));
});

test("any text is a value that reads back the same, or is refused without repeating a secret", () => {
  const text = fc.oneof(fc.string(), fc.double().map(String), fc.constantFrom("Yes", " OFF ", "1,2", "a, ,b", ","));
  fc.assert(
    fc.property(fc.constantFrom(...SETTING_TYPES), fc.boolean(), text, (type, multiple, given) => {
      const setting = {
        key: "k",
        type,
        multiple,
        options: [],
        min: null,
        max: null,
        sensitive: true,
        required: false,
      } as never;
      let value;
      try {
        value = parseValue("a/b", setting, given);
      } catch (error) {
        expect(isPlugportError(error) && error.message).toBe("The setting k of a/b has a wrong value.");
        return;
      }
      expect(JSON.stringify(parseValue("a/b", setting, JSON.parse(JSON.stringify(value))))).toBe(JSON.stringify(value));
    }),
  );
});

test("of forty skills one can be kept, and a single hook switched off", async () => {
  const skills = Array.from({ length: 40 }, (_, n) => [
    `skills/s${n}/SKILL.md`,
    `---\ndescription: Does thing ${n}\n---\n`,
  ]);
  const { host, release } = await installing({
    p: { ...Object.fromEntries(skills), "commands/s1.md": "", ...saysOf("hook") },
  });
  await host.install(["p"], { enable: true });
  const all = (await host.show("p")).tokens;
  const kept = await host.configure("p", { components: { "skill:*": false, " S7": true, "Hook: pretooluse": false } });
  expect(kept.tokens).toBeLessThan(all / 10);
  await release("p", "2.0.0", { "skills/new/SKILL.md": "" });
  await host.update();
  expect(await host.start()).toMatchObject({ skills: [{ name: "s7" }], commands: [{ name: "s1" }] });
  expect(await heard(host)).toEqual([]);

  await expect(host.configure("p", { components: { s1: false } })).rejects.toMatchObject({
    hint: expect.stringContaining("skill:s1, command:s1"),
  });
  await expect(host.configure("p", { components: { absent: false } })).rejects.toMatchObject({
    code: "unknown-component",
  });
  await host.configure("p", { components: { "skill:*": true, "hook:PreToolUse": true } });
  expect([await heard(host), sharedFilesOf(host)[0]]).toEqual([["hook"], expect.not.stringContaining("components")]);
});

test("a secret stays one when an update stops calling it so", async () => {
  const declaring = (sensitive: boolean) => ({ userConfig: { token: { type: "string", sensitive } } });
  const { host, release } = await installing({
    p: { ...manifestOf("p", declaring(true)), "commands/go.md": "[${user_config.token}]" },
  });
  await host.install(["p"], { enable: true, settings: { token: "dummy" } });
  await release("p", "2.0.0", {}, declaring(false));
  await expect(host.update()).rejects.toMatchObject({ code: "consent-required" });
  await host.update("p", { yes: true });
  await host.configure("p", { settings: { token: "dummy-two" } });
  expect([(await host.start()).commands[0].body, sharedFilesOf(host).join()]).toEqual([
    "[]",
    expect.not.stringContaining("dummy"),
  ]);
});

test("a namesake from elsewhere does not get a plugin's secret, and one that was committed is not shown", async () => {
  const { host, read } = await installing({});
  await host.install([folderOf(WEATHER)], { enable: true, settings: { api_key: "dummy" } });
  writeFiles(host.project, { "plugport.json": {} });
  expect(await host.install([folderOf(WEATHER)], { enable: true })).toMatchObject([{ missingSettings: ["api_key"] }]);
  writeFiles(host.project, {
    "plugport.json": read("plugport.json").replace("true", 'true, "settings": { "api_key": "dummy" }'),
  });
  expect(JSON.stringify([await host.diff(), await host.sync(), await heard(host)])).not.toContain("dummy");
});
