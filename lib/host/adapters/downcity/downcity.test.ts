import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { downcityOf } from "../../../testing/plugins.ts";
import { folderOf, writeFiles } from "../../../testing/repository.ts";
import { running, started } from "../../../testing/runtime.ts";
import { Agent } from "./index.ts";

const ok = (data?) => ({ success: true, data });
const agentWith = (plugins, more = {}) => new Agent({ id: "a", path: "/no/such/folder", tools: {}, plugins, ...more });

test("an agent runs actions, and while a plugin is disabled only those that allow it", async () => {
  const turns = [];
  const actions = {
    status: {
      allowWhenDisabled: true,
      execute: ({ context, payload, input }) => ok([context.rootPath, payload, input]),
    },
    work: { allowWhenDisabled: "yes", execute: () => ok() },
    fail: { execute: () => Promise.reject(new Error("No")) },
  };
  const agent = agentWith([
    {
      name: "p",
      actions,
      system: () => " Text ",
      lifecycle: { start: () => turns.push("start"), stop: () => turns.push("stop") },
    },
  ]);
  const run = (action, plugin = "p") => agent.plugins.runAction({ plugin, action });
  await agent.start();
  expect([await run("work"), await run("fail"), await agent.system()]).toEqual([
    ok(),
    { success: false, error: "No", message: "No" },
    ["Text"],
  ]);
  for (const result of [await run("toString"), await run("status", "q")]) expect(result.success).toBe(false);
  await agent.setEnabled("p", false);
  expect([await run("status"), (await run("work")).error, await agent.system(), turns]).toEqual([
    ok(["/no/such/folder", {}, {}]),
    "p is disabled.",
    [],
    ["start", "stop"],
  ]);
  expect(await agent.plugins.availability("p")).toMatchObject({ enabled: false, available: false });
});

test("a pipeline threads, a guard and an effect reject, and a point has one resolver", async () => {
  const refuse = ({ value }) => value || Promise.reject(new Error("No"));
  const plugin = (name) => ({
    name,
    hooks: {
      pipeline: { x: [({ value, plugin: own }) => value + own] },
      guard: { x: [refuse] },
      effect: { x: [refuse] },
    },
  });
  const { plugins } = agentWith([
    plugin("b"),
    { ...plugin("a"), resolves: { r: ({ value, context }) => context.plugins.pipeline("x", value) } },
  ]);
  expect([await plugins.resolve("r", "_"), await plugins.guard("x", 1), await plugins.effect("x", 1)]).toEqual([
    "_ba",
    undefined,
    undefined,
  ]);
  for (const call of [() => plugins.guard("x", 0), () => plugins.effect("x", 0), () => plugins.resolve("none", 0)])
    await expect(call()).rejects.toThrow();
  expect(plugins.list()).toMatchObject([
    { name: "a", pipelines: ["x"], resolves: ["r"], hasSystem: false },
    { name: "b" },
  ]);
  const resolver = (name) => ({ name, resolves: { r: () => 1 } });
  for (const bad of [
    [{ name: " " }],
    [plugin("a"), plugin("a")],
    [resolver("a"), resolver("b")],
    [{ name: "a", hooks: { guards: {} } }],
  ])
    expect(() => agentWith(bad)).toThrow(expect.objectContaining({ name: "PlugportError" }));
});

test("system text is left out when a plugin is unavailable or throws", async () => {
  const log = vi.fn();
  const plugins = [
    { name: "a", system: () => "a", availability: () => ({ enabled: true, available: false, reasons: ["No key"] }) },
    { name: "b", system: () => Promise.reject(new Error("No")) },
    { name: "c", system: () => "c" },
  ];
  expect([await agentWith(plugins, { log }).system(), log.mock.calls]).toMatchObject([
    ["c"],
    [[{ plugin: "b", message: "No" }]],
  ]);
});

test("config is defaults, then the user's, then the project's, and saving keeps each where it belongs", async () => {
  const [home, path] = [
    folderOf({ "downcity.json": { plugins: { p: { key: "mine", b: 2, c: 2 } } } }),
    folderOf({ "downcity.json": '\uFEFF{ "name": "x", "plugins": { "p": { "c": 3 } } }' }),
  ];
  vi.stubEnv("PLUGPORT_HOME", home);
  const plugin = (name, scope) => ({
    name,
    config: { plugin: name, scope, defaultValue: { a: 1, b: 1, c: 1 } },
    actions: {
      save: {
        async execute({ context, payload }) {
          const { plugins } = await Promise.resolve(context.config);
          await context.pluginConfig.persistProjectPlugins({ ...plugins, [name]: { ...plugins[name], ...payload } });
          return ok(context.config.plugins[name]);
        },
      },
    },
  });
  const { plugins } = agentWith([plugin("p", "project"), plugin("g", "global")], { path });
  const save = (name) => plugins.runAction({ plugin: name, action: "save", payload: { a: 5 } });
  const saved = (folder) => JSON.parse(readFileSync(join(folder, "downcity.json"), "utf8"));
  expect((await Promise.all([save("p"), save("g")])).map(({ data }) => data)).toEqual([
    { a: 5, b: 2, c: 3, key: "mine" },
    { a: 5, b: 1, c: 1 },
  ]);
  expect([saved(path), saved(home).plugins.g]).toEqual([{ name: "x", plugins: { p: { a: 5, c: 3 } } }, { a: 5 }]);
  writeFiles(path, { "downcity.json": "{" });
  expect((await save("p")).error).toMatch(/downcity\.json is not valid JSON/);
});

const WEB = downcityOf(`{
  name: "web",
  actions: { sum: { api: {}, execute: ({ payload }) => ({ success: true, data: payload.n + 1 }) } },
  http: { runtime: {
    authPolicies: [{ path: "/web/open", method: "GET", requireAuth: false }, { path: " /web/private/ ", method: "get ", requireAuth: true, anyPermissions: ["read"] }],
    register({ app, getContext }) {
      app.get("/web/open", (c) => c.text(getContext().rootPath)).get("/web/private", (c) => c.text("secret")).get("/boom", () => { throw new Error("secret"); });
    },
  } },
}`);

test("routes are served while the plugin is enabled, and protected ones only to whom the embedder knows", async () => {
  const authenticate = vi.fn((request) => request.headers.has("authorization"));
  const { runtime, host, codes } = await running({ linked: { web: WEB } });
  const known = await started(host, { ports: { authenticate, log() {} } });
  const call = async (on, path, body?, headers = { authorization: "me" }) => {
    const response = await on.fetch(
      new Request(`http://localhost${path}`, { headers, ...(body && { method: "POST", body }) }),
    );
    return `${response.status} ${await response.text()}`;
  };
  expect(await call(runtime, "/web/open")).toBe(`200 ${host.project}`);
  for (const [path, body] of [
    ["/web/private"],
    ["/w%65b/private"],
    ["/api/plugins/list"],
    ["/api/plugins/web/sum", "{}"],
    ["/api/plugins/action", "{}"],
  ]) {
    expect(await call(runtime, path, body), path).toMatch(/^401/);
    expect(await call(known, path, body, {}), path).toMatch(/^401/);
  }
  expect([codes(), await call(known, "/web/private"), authenticate.mock.lastCall[1]]).toEqual([
    ["missing-port"],
    "200 secret",
    ["read"],
  ]);
  expect(await call(known, "/api/plugins/web/sum", '{"n":1}')).toBe('200 {"success":true,"data":2}');
  expect(await call(known, "/api/plugins/action", '{"pluginName":"web","actionName":"none"}')).toMatch(/^400/);
  expect(await call(known, "/api/plugins/action", "{")).toMatch(/^400/);
  expect(await call(known, "/boom")).toMatch(/^500 (?!.*secret)/);
  await host.disable("web");
  expect(await call(known, "/web/open")).toMatch(/^404/);
});

test("an installed plugin's chat hooks follow from the agent's points, and its own points are emitted by name", async () => {
  const plugin = `{
    name: "p",
    system: (context) => "In " + context.rootPath,
    resolves: { role: ({ value }) => value + " is admin" },
    hooks: {
      guard: { "chat.authorizeIncoming": [({ value }) => { if (value.userId !== "ok") throw new Error(seen.join()); }], mine: [({ value }) => { if (value > 5) throw new Error("Too big"); }] },
      effect: { "chat.observePrincipal": [({ value }) => seen.push(value.channel, value.chatId)] },
      pipeline: {
        "chat.augmentInbound": [({ value }) => ({ ...value, bodyText: value.bodyText + "!", pluginSections: ["More"] })],
        "chat.beforeReply": [({ value }) => ({ ...value, text: value.text + "?" })],
        mine: [({ value }) => value * 2],
      },
    },
  }`;
  const { runtime, host } = await running({ linked: { p: downcityOf(plugin, "const seen = [];") } });
  expect(await runtime.emit("prompt.authorize", { sessionId: "s" })).toMatchObject({
    verdict: "block",
    reason: "host,s",
  });
  expect(await runtime.emit("prompt.submit", { text: "a" })).toMatchObject({
    payload: { text: "a!" },
    context: ["More"],
  });
  expect((await runtime.emit("reply.before", { text: "a" })).payload.text).toBe("a?");
  expect((await runtime.emit("system.compose")).payload.system).toEqual([`In ${host.project}`]);
  expect([
    await runtime.emit("mine", 2),
    await runtime.emit("mine", 3),
    await runtime.emit("mine", 3, { mode: "change" }),
  ]).toMatchObject([{ payload: 4 }, { verdict: "block" }, { verdict: "continue", payload: 6 }]);
  expect((await runtime.emit("role", "she", { mode: "resolve" })).payload).toBe("she is admin");
  await expect(runtime.emit("other", 1, { mode: "resolve" })).rejects.toMatchObject({ code: "unresolved-point" });
});

test("its actions are tools with command lines and forms, and a disabled plugin is loaded only if it was approved", async () => {
  const plugin = `{
    name: "p",
    lifecycle: { start: ({ rootPath }) => appendFileSync(rootPath + "/turns", "start "), stop: ({ rootPath }) => appendFileSync(rootPath + "/turns", "stop ") },
    setup: { mode: "install", title: "Set up", fields: [], primaryAction: "status" },
    usage: { title: "Use", fields: [], saveAction: "absent" },
    actions: {
      status: { allowWhenDisabled: true, execute: () => ({ success: true, data: 1 }) },
      chat: { execute: ({ context }) => context.chat.send() },
      tag: {
        command: { description: "Tags", configure: (c) => c.argument("<what>").option("--as <tag>"), mapInput: ({ args, opts }) => ({ what: args[0], ...opts }) },
        execute: ({ payload }) => ({ success: true, data: payload }),
      },
    },
  }`;
  const files = downcityOf(plugin, `import { appendFileSync } from "node:fs";`);
  const { runtime, host, read, codes } = await running({ linked: { p: files } });
  expect(await runtime.run("p", "tag", {}, ["a", "--as", "b"])).toEqual(ok({ what: "a", as: "b" }));
  expect([(await runtime.run("p", "chat")).success, codes()]).toEqual([false, ["unknown-action", "missing-port"]]);
  expect((await runtime.tools()).map(({ name }) => name)).toEqual(["p_status", "p_chat", "p_tag"]);
  expect((await runtime.downcity()).list()).toMatchObject([{ setup: { title: "Set up" }, usage: { title: "Use" } }]);
  await host.disable("p");
  expect([await runtime.run("p", "status"), (await runtime.run("p", "tag")).error, read("turns")]).toEqual([
    ok(1),
    "p is disabled.",
    "start stop ",
  ]);

  await host.install([folderOf({ ...files, "package.json": { ...files["package.json"], name: "new" } })]);
  await expect((await started(host)).run("new", "status")).rejects.toMatchObject({ code: "disabled" });
});
