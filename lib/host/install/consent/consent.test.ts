import { expect, test, vi } from "vitest";
import {
  cloneOf,
  diagnosticsOf,
  heard,
  installing,
  manifestOf,
  pull,
  saysOf,
  scriptSaying,
  sharedFilesOf,
  versionsOf,
} from "../../../testing/host.ts";
import { trustedHost } from "../../../testing/registry.ts";
import { executable, guardOf, marketplaceOf, writeFiles, type Files } from "../../../testing/repository.ts";

const SKILL = "skills/a/SKILL.md";
const REQUIRED = { code: "consent-required" };

test("a new hook asks, a changed script asks again, and the approved release runs meanwhile", async () => {
  const { host, url, release } = await installing({ p: { [SKILL]: "One" } });
  await host.install(["p"], { enable: true });
  const confirm = vi.fn().mockResolvedValueOnce(false).mockResolvedValue(true);
  const asking = await trustedHost(url, { project: host.project, home: host.home, confirm });

  await release("p", "2.0.0", saysOf("two"));
  await expect(host.update()).rejects.toMatchObject(REQUIRED);
  await expect(asking.update()).rejects.toMatchObject({ code: "consent-refused" });
  expect([await versionsOf(host), await heard(host)]).toEqual([["p@1.0.0"], []]);
  expect(confirm.mock.lastCall?.[0][0].capabilities.added).toMatchObject([{ kind: "hook" }, { kind: "script" }]);
  await asking.update();

  await release("p", "3.0.0", saysOf("three"));
  await expect(host.install(["p@3.0.0"])).rejects.toMatchObject(REQUIRED);
  expect(await heard(host)).toEqual(["two"]);
  await asking.update("p");
  const [{ capabilities, files }] = confirm.mock.lastCall?.[0] ?? [];
  expect(capabilities).toEqual({ added: [], removed: [] });
  expect(files.filter(({ runs }) => runs)).toMatchObject([
    {
      path: "say.sh",
      patch: ["@@ -1,1 +1,1 @@", `-${scriptSaying("two").trim()}`, `+${scriptSaying("three").trim()}`],
    },
  ]);
  expect(await heard(host)).toEqual(["three"]);
});

const BASE = {
  ...guardOf(['sh "${CLAUDE_PLUGIN_ROOT}/steps.txt"']),
  "steps.txt": "true",
  "rules.json": { deny: ["rm"] },
  "tool.sh": "true",
  "notes.txt": "",
  [SKILL]: "One",
};

test.each<[string, boolean, Files, object?]>([
  ["a skill's text", false, { [SKILL]: "Two" }],
  [
    "a new skill, a README and the description",
    false,
    { "skills/b/SKILL.md": "B", "README.md": "" },
    { description: "New" },
  ],
  ["text that no command names", false, { "notes.txt": "x" }],
  ["text that a hook runs", true, { "steps.txt": "false" }],
  ["data that code may obey", true, { "rules.json": { deny: [] } }],
  ["a script's mode", true, { "tool.sh": executable("true") }],
  ["a new module of any language", true, { "lib/main.go": "package main" }],
  ["a hook's other fields", true, guardOf([{ command: 'sh "${CLAUDE_PLUGIN_ROOT}/steps.txt"', async: true }])],
  ["a guard's removal", true, { "hooks/hooks.json": null }],
  ["a tool grant", true, { [SKILL]: "---\nallowed-tools: Bash\n---\nOne" }],
  ["a setting's default", true, {}, { userConfig: { url: { type: "string", default: "x" } } }],
])("a change to %s: asks is %s", async (_, asks, files, fields) => {
  const { host, release } = await installing({ p: BASE });
  await host.install(["p"], { enable: true });
  await release("p", "1.1.0", files, fields);
  expect((await host.diff("p")).changes).toMatchObject([{ from: "1.0.0", to: "1.1.0", needsConsent: asks }]);
  expect(
    await host.update().then(
      () => false,
      ({ code }) => code,
    ),
  ).toBe(asks && REQUIRED.code);
  expect(await host.list()).toMatchObject([{ version: asks ? "1.0.0" : "1.1.0", approved: true }]);
});

test("a disabled plugin's update asks too, and approves nothing", async () => {
  const { host, release } = await installing({ p: {} });
  await host.install(["p"]);
  await release("p", "2.0.0", saysOf("two"));
  await expect(host.update()).rejects.toMatchObject(REQUIRED);
  await host.update("p", { yes: true });
  expect(await host.list()).toMatchObject([{ version: "2.0.0", enabled: false, approved: false }]);
});

test("a pulled lockfile that changes what runs waits for sync, and diff shows it first", async () => {
  const { host, release } = await installing({ p: saysOf("one"), text: { [SKILL]: "One" } });
  await host.install(["p", "text"], { enable: true });
  const colleague = await cloneOf(host);
  await colleague.trust();
  await colleague.sync({ frozen: true });

  await release("text", "2.0.0", { [SKILL]: "Two" });
  await host.update();
  pull(host, colleague);
  expect((await colleague.sync({ frozen: true })).moves).toMatchObject([
    { id: "acme/text", from: "1.0.0", to: "2.0.0" },
  ]);

  await release("p", "2.0.0", saysOf("two"));
  await host.update("p", { yes: true });
  pull(host, colleague);
  expect((await colleague.diff()).changes).toMatchObject([{ id: "acme/p", needsConsent: true }]);
  await expect(colleague.sync()).rejects.toMatchObject(REQUIRED);
  await colleague.gc();
  expect([await heard(colleague), await diagnosticsOf(colleague)]).toEqual([["one"], ["not-approved"]]);
  expect((await colleague.list())[0]).toMatchObject({ version: "2.0.0", approved: false, approvedVersion: "1.0.0" });

  await colleague.sync({ frozen: true, yes: true });
  expect([await heard(colleague), sharedFilesOf(colleague)]).toEqual([["two"], sharedFilesOf(host)]);
  await colleague.rollback("p");
  expect(await heard(colleague)).toEqual(["one"]);
});

test("a pull that enables a plugin, or changes a setting, asks as well", async () => {
  const userConfig = { word: { type: "string" } };
  const { host } = await installing({
    p: { ...saysOf("$CLAUDE_PLUGIN_OPTION_WORD"), ...manifestOf("p", { userConfig }) },
  });
  const colleague = await trustedHost(undefined);
  await host.install(["p"], { enable: true, settings: { word: "one" } });
  pull(host, colleague);
  await expect(colleague.sync()).rejects.toMatchObject({ ...REQUIRED, changes: [{ from: null }] });
  await colleague.sync({ yes: true });

  await host.configure("p", { settings: { word: "two" } });
  pull(host, colleague);
  await expect(colleague.sync()).rejects.toMatchObject({
    changes: [{ settings: [{ key: "word", from: "one", to: "two" }] }],
  });
  expect([await heard(host), await heard(colleague)]).toEqual([["two"], ["one"]]);
});

test("new content under an old version is called that", async () => {
  const { host, publish } = await installing({ p: { [SKILL]: "One" } });
  await host.install(["p"]);
  await publish({ [`plugins/p/${SKILL}`]: "Two" });
  expect((await host.update()).moves).toMatchObject([{ to: expect.stringMatching(/^1\.0\.0\+/), sameVersion: true }]);
});

test("a version asked for by number stays until it is moved, and rollback needs no network", async () => {
  const { host, release, stop } = await installing({ p: saysOf("one") });
  await release("p", "1.1.0", saysOf("two"));
  await host.install(["p@1.0.0"], { enable: true });
  const pinned = sharedFilesOf(host);
  await expect(host.rollback("p")).rejects.toMatchObject({ code: "no-rollback" });
  expect(await host.update()).toMatchObject({ moves: [], stays: [{ reason: "pinned", current: "1.1.0" }] });
  expect((await host.diff("p@1.1.0")).changes).toMatchObject([{ from: "1.0.0", to: "1.1.0" }]);
  expect(sharedFilesOf(host)).toEqual(pinned);

  await host.update("p", { latest: true, yes: true });
  stop();
  await expect(host.update()).rejects.toMatchObject({ code: "registry-unreachable" });
  expect(await host.rollback("p")).toMatchObject([{ from: "1.1.0", to: "1.0.0" }]);
  expect([sharedFilesOf(host), await heard(host)]).toEqual([pinned, ["one"]]);
  await host.rollback("p");
  expect(await heard(host)).toEqual(["two"]);
});

test("rolling back to a release that was never approved asks", async () => {
  const { host, release } = await installing({ p: saysOf("one") });
  await host.install(["p"]);
  await release("p", "2.0.0", saysOf("two"));
  await host.install(["p"], { enable: true });
  await expect(host.rollback("p")).rejects.toMatchObject(REQUIRED);
});

test("enabling one plugin does not approve a change to another that already runs", async () => {
  const { host, release } = await installing({
    lib: saysOf("one"),
    app: manifestOf("app", { dependencies: ["lib@2"] }),
  });
  await host.install(["lib"], { enable: true });
  await release("lib", "2.0.0", saysOf("two"));
  await expect(host.install(["app"], { enable: true })).rejects.toMatchObject({
    ...REQUIRED,
    changes: [{ id: "acme/lib" }],
  });

  const colleague = await cloneOf(host);
  await colleague.trust();
  await colleague.sync();
  await host.install(["app"], { yes: true });
  pull(host, colleague);
  await expect(colleague.enable("app")).rejects.toMatchObject(REQUIRED);
  await expect(colleague.enable("lib", { components: { "hook:*": true } })).rejects.toMatchObject(REQUIRED);
  expect(await heard(colleague)).toEqual(["one"]);
  writeFiles(colleague.project, {
    "plugport.json": sharedFilesOf(host)[0].replace('"enabled": true', '"enabled": false'),
  });
  await expect(colleague.enable("app")).rejects.toMatchObject(REQUIRED);
});

test("a lockfile cannot hide a setting from approval by calling it a secret", async () => {
  const fields = { userConfig: { word: { type: "string" } } };
  const { host, read } = await installing({
    p: { ...saysOf("[$CLAUDE_PLUGIN_OPTION_WORD]"), ...manifestOf("p", fields) },
  });
  await host.install(["p"], { enable: true, settings: { word: "hidden" } });
  const colleague = await cloneOf(host);
  writeFiles(colleague.project, {
    "plugport.lock": read("plugport.lock").replace('"entry"', '"secretSettings": ["word"], "entry"'),
  });
  expect((await colleague.trust())[0].sharedSettings).toEqual({});
  await expect(colleague.sync()).rejects.toMatchObject({ changes: [{ settings: [{ to: "hidden" }] }] });
  expect(await heard(colleague)).toEqual(["[]"]);
});

test("a pulled rename keeps the teammate's approval, secret and rollback", async () => {
  const userConfig = { key: { type: "string", sensitive: true } };
  const { host, publish } = await installing({
    p: { ...saysOf("one $CLAUDE_PLUGIN_OPTION_KEY"), ...manifestOf("p", { userConfig }) },
  });
  await host.install(["p"], { enable: true });
  const colleague = await cloneOf(host);
  await colleague.trust();
  await colleague.enable("p", { settings: { key: "dummy" } });
  const q = { ...saysOf("two $CLAUDE_PLUGIN_OPTION_KEY"), ...manifestOf("q", { version: "2.0.0", userConfig }) };
  await publish(marketplaceOf({ q }, { renames: { p: "q" } }));
  expect((await host.update("p", { yes: true })).moves).toMatchObject([{ id: "acme/q", formerId: "acme/p" }]);
  pull(host, colleague);
  await expect(colleague.sync()).rejects.toMatchObject({ changes: [{ from: "1.0.0", to: "2.0.0" }] });
  expect(await heard(colleague)).toEqual(["one dummy"]);
  await colleague.sync({ yes: true });
  expect(await heard(colleague)).toEqual(["two dummy"]);
  await colleague.rollback("q");
  expect([await versionsOf(colleague), await heard(colleague)]).toEqual([["p@1.0.0"], ["one dummy"]]);
});

test("a pull that removes, disables or switches off a guard is told of, once", async () => {
  const { host } = await installing({ a: saysOf("a"), b: saysOf("b"), c: saysOf("c") });
  await host.install(["a", "b", "c"], { enable: true });
  const colleague = await cloneOf(host);
  await colleague.trust();
  await host.uninstall("a@acme");
  await host.disable("b");
  await host.configure("c", { components: { "hook:PreToolUse": false } });
  pull(host, colleague);
  const notices = [
    /^acme\/a is no longer/,
    /^acme\/b is now disabled/,
    /^hook:PreToolUse of acme\/c is now switched off/,
  ].map((each) => expect.stringMatching(each));
  expect([await colleague.diff(), await colleague.sync({ frozen: true }), await colleague.sync()]).toMatchObject([
    { notices },
    { notices },
    { notices: [] },
  ]);
});
