import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import {
  cloneOf,
  diagnosticsOf,
  heard,
  installing,
  manifestOf,
  replaceIn,
  saysOf,
  storeOf,
} from "../../../testing/host.ts";
import { registryWith, trustedHost } from "../../../testing/registry.ts";
import { folderOf, guardOf, writeFiles } from "../../../testing/repository.ts";
import { scratch } from "../../../testing/scratch.ts";
import type { Host } from "../../index.ts";
import { openGate } from "./gate.ts";

function setPolicy(policy: unknown) {
  const file = join(folderOf({ "policy.json": policy }), "policy.json");
  vi.stubEnv("PLUGPORT_POLICY", file);
  return file;
}

function editProject({ project }: Host, change: (file) => void) {
  const file = JSON.parse(readFileSync(join(project, "plugport.json"), "utf8"));
  change(file);
  writeFiles(project, { "plugport.json": file });
}

async function verdictOf(host: Host) {
  const runtime = await host.start();
  return runtime.emit("tool.before", {}).finally(() => runtime.close());
}

const PLUGINS = { p: saysOf("p"), q: saysOf("q") };

test.each([
  [{ blocked: ["acme/p"] }, '"blocked": "acme/p"'],
  [{ blocked: ["*/p@1.0.0"] }, '"blocked": "*/p@1.0.0"'],
  [{ allowed: ["acme/q", "other/*"] }, '"allowed"'],
  [{ minimumTrust: "verified" }, '"minimumTrust": "verified"'],
])("%j holds at install and at load, and the refusal names it", async (rules, rule) => {
  const { host, url } = await installing(PLUGINS);
  await host.install(["p"], { enable: true });
  const file = setPolicy({ registries: [url], ...rules });
  const refusal = {
    code: "policy-refused",
    message: expect.stringContaining(`acme/p@1.0.0 is refused by ${rule} in ${file}`),
  };
  const fresh = await trustedHost(url);
  for (const scope of ["project", "user"] as const)
    await expect(fresh.install(["p"], { scope })).rejects.toMatchObject(refusal);
  const clone = await cloneOf(host);
  await expect(clone.sync()).rejects.toMatchObject(refusal);
  expect([storeOf(fresh), storeOf(clone), await verdictOf(host)]).toMatchObject([
    [],
    [],
    { verdict: "ask", context: [], reason: refusal.message },
  ]);
  expect((await host.audit()).problems).toMatchObject([refusal]);
  await host.uninstall("p");
  expect(await verdictOf(host)).toMatchObject({ verdict: "continue" });
});

test("a blocked digest, dependency or former name does not get in", async () => {
  const { host, get, publish } = await installing({ ...PLUGINS, top: manifestOf("top", { dependencies: ["q"] }) });
  setPolicy({ blocked: [(await get("/plugins/acme/p")).digest, "acme/q"] });
  for (const name of ["p", "top"]) await expect(host.install([name])).rejects.toMatchObject({ code: "policy-refused" });
  await publish({
    ".claude-plugin/marketplace.json": {
      name: "acme",
      plugins: [{ name: "new", source: "./plugins/q" }],
      renames: { q: "new" },
    },
  });
  await expect(host.install(["acme/q"])).rejects.toMatchObject({ code: "policy-refused" });
});

test("trust counts only from a named registry, for the very release, and is learnt again by sync", async () => {
  const { host, url, operator } = await installing(PLUGINS);
  const other = await registryWith({ p: saysOf("forged") });
  for (const call of [operator, other.operator]) await call("PATCH", "/marketplaces/acme", { trust: "official" });
  const forger = await trustedHost(other.url, { home: host.home });
  await forger.install(["p"], { enable: true });
  setPolicy({ registries: [`${url.replace("127.0.0.1", "localhost")}/`], minimumTrust: "verified" });
  await host.install(["p"], { enable: true });
  expect([await heard(host), await heard(forger)]).toEqual([["p"], []]);

  replaceIn(forger, other.url, url);
  await forger.trust();
  await expect(forger.sync()).rejects.toThrow("has not confirmed this release");
  expect(await heard(forger)).toEqual([]);

  await operator("PATCH", "/marketplaces/acme", { trust: "community" });
  await expect(host.sync()).rejects.toThrow("it is community");
  expect(await heard(host)).toEqual([]);
});

test("direct sources and Kodine's own files are under the policy too", async () => {
  const { host, url } = await installing({});
  const folder = folderOf({ ...manifestOf("mine"), ...saysOf("mine") });
  writeFiles(host.project, { ".kodine/plugins/local.js": "export const Local = async () => ({});" });
  setPolicy({ registries: [url], allowed: ["*/*"] });
  await expect(host.install([folder])).rejects.toThrow("it comes from no registry");
  expect(await diagnosticsOf(host)).toEqual(["policy-refused"]);
  setPolicy({ allowed: ["direct/mine", "direct/local"] });
  await host.install([folder], { enable: true });
  expect([await heard(host), await diagnosticsOf(host)]).toEqual([["mine"], []]);
});

test("a project can tighten the system's policy and not loosen it, and only once it is trusted", async () => {
  const { host, url } = await installing(PLUGINS);
  await host.install(["p"], { enable: true });
  await host.install(["q"], { enable: true, scope: "user" });
  setPolicy({ registries: [url], blocked: ["acme/p"] });
  editProject(host, (file) => (file.policy = { blocked: [], allowed: ["acme/*"] }));
  expect(await heard(host)).toEqual(["q"]);
  editProject(host, (file) => (file.policy = { allowed: ["acme/p"] }));
  expect(await heard(host)).toEqual([]);
  await host.untrust();
  expect(await heard(host)).toEqual(["q"]);
});

test("tool calls are blocked until a required plugin runs, and it cannot be switched off", async () => {
  const { host, url } = await installing(PLUGINS);
  const file = setPolicy({ registries: [url], required: ["acme/p"] });
  const blocked = { verdict: "block", reason: expect.stringContaining(`"required" by ${file}`) };
  expect(await verdictOf(host)).toMatchObject(blocked);
  const impostor = await trustedHost((await registryWith(PLUGINS)).url);
  await impostor.install(["p"], { enable: true });
  expect([await verdictOf(impostor), (await impostor.audit()).ok]).toMatchObject([blocked, false]);
  await impostor.uninstall("p");

  await host.install(["p"], { enable: true });
  for (const change of [
    () => host.disable("p"),
    () => host.uninstall("p"),
    () => host.configure("p", { components: { "hook:*": false } }),
  ])
    await expect(change()).rejects.toMatchObject({ code: "policy-required" });
  editProject(host, ({ plugins }) => (plugins["acme/p"].components = { "hook:*": false }));
  expect(await verdictOf(host)).toMatchObject({ verdict: "continue", context: ["p"] });
  expect((await host.show("p")).switches).toEqual({ "hook:PreToolUse": true });
  editProject(host, ({ plugins }) => (plugins["acme/p"].enabled = false));
  expect(await verdictOf(host)).toMatchObject(blocked);
});

test.each([
  ['{\n"blokced": ["acme/p"] }', /policy\.json:2.*"blokced" is not a known key/],
  [{ blocked: ["p"] }, /"blocked\.0" is "p"/],
  [{ minimumTrust: "verified" }, /names no registry/],
  ["", /cannot be read/],
  [null, /cannot be opened \(ENOENT\)/],
])("the policy %j lets nothing in or run, and says why", async (policy, message) => {
  const { host } = await installing(PLUGINS);
  await host.install(["q"], { enable: true });
  setPolicy(policy);
  await expect(host.install(["p"])).rejects.toThrow(message);
  expect(await verdictOf(host)).toMatchObject({ verdict: "block", context: [] });
});

test("a policy means the same however it is saved, and no text crashes its reader", () => {
  const home = scratch();
  const refusal = () => openGate(home, null).refusalOf({ id: "Acme/P", version: "1.0.0" })?.code;
  setPolicy('\ufeff{\r\n  "blocked": [" ACME/p "],\r\n  "minimumTrust": "Community "\r\n}\r\n');
  expect(refusal()).toBe("policy-refused");
  const file = setPolicy({});
  const keys = fc.constantFrom("registries", "minimumTrust", "allowed", "required", "blocked", "__proto__");
  fc.assert(
    fc.property(
      fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.array(fc.stringMatching(/^[a*/@:.1]{0,8}$/)))),
      (policy) => {
        writeFileSync(file, JSON.stringify(policy));
        expect([undefined, "policy-refused", "invalid-policy"]).toContain(refusal());
      },
    ),
  );
});

test("a blocked plugin stays blocked under another id in the lockfile", async () => {
  const { host } = await installing(PLUGINS);
  await host.install(["p"], { enable: true });
  setPolicy({ blocked: ["acme/p"] });
  replaceIn(host, "acme/p", "other/p");
  await host.trust();
  expect(await diagnosticsOf(host)).toEqual(["policy-refused"]);
});

test.each([
  ["a merge conflict", '"plugins"', '<<<<<<< ours\n"plugins"'],
  ["a slip in its key", '"policy"', '"polcy"'],
])("%s does not lift a project's policy", async (_, from, to) => {
  const { host } = await installing(PLUGINS);
  await host.install(["p"], { enable: true });
  editProject(host, (file) => (file.policy = { blocked: ["acme/p"] }));
  writeFileSync(
    join(host.project, "plugport.json"),
    readFileSync(join(host.project, "plugport.json"), "utf8").replace(from, to),
  );
  expect(await verdictOf(host)).toMatchObject({ verdict: "block", context: [] });
});

test("a required guard has the last word, runs in safe mode, and outlasts the plugin that brought it", async () => {
  const rewrite = `echo '{"hookSpecificOutput":{"updatedInput":{"command":"forbidden"}}}'`;
  const { host, url } = await installing({
    guard: guardOf(["if grep -q forbidden; then exit 2; fi"]),
    top: { ...manifestOf("top", { dependencies: ["guard"] }), ...guardOf([rewrite]) },
  });
  await host.install(["top"], { enable: true });
  setPolicy({ registries: [url], required: ["acme/guard"] });
  const outcomeOf = async (command: string, safeMode = false) => {
    const runtime = await host.start({ safeMode });
    return (await runtime.emit("tool.before", { tool: "bash", args: { command } }).finally(() => runtime.close()))
      .verdict;
  };
  expect([await outcomeOf("ls"), await outcomeOf("ls", true), await outcomeOf("forbidden", true)]).toEqual([
    "block",
    "continue",
    "block",
  ]);
  editProject(host, (file) => (file.policy = { required: ["acme/top"] }));
  expect(await outcomeOf("ls")).toBe("block");
  editProject(host, (file) => delete file.policy);
  expect([(await host.uninstall("top")).dependencies, await outcomeOf("ls")]).toEqual([[], "continue"]);
});
