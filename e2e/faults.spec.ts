import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import * as fc from "fast-check";
import { createRepository, folderOf, guardOf, MANIFEST, marketplaceOf, within } from "../lib/testing/repository.ts";
import { expect, PACKAGE_ROOT, PLUGPORT, test } from "./fixtures.ts";

const pluginOf = (name: string, version: string, dependencies: string[] = []) => ({
  [MANIFEST]: { name, version, dependencies },
  ...guardOf([`echo '{"hookSpecificOutput":{"additionalContext":"${name} ${version}"}}'`]),
  "skills/a/SKILL.md": `${name} ${version} `.repeat(400),
});
const COMMANDS = [
  ["install", "extra", "--enable"],
  ["update", "--yes"],
  ["uninstall", "app"],
];

/** A project with app and lib at 1.0.0, whose registry has both at 2.0.0, and a way back to it. */
async function project(user) {
  const repository = createRepository(
    marketplaceOf({
      app: pluginOf("app", "1.0.0", ["lib@1"]),
      lib: pluginOf("lib", "1.0.0"),
      extra: pluginOf("extra", "1.0.0"),
    }),
  );
  const { url } = await user.serve();
  await user.json("marketplace", "add", repository.path);
  const home = folderOf({});
  const run = (args: string[], more = {}) =>
    user.start(PLUGPORT, args, { more: { PLUGPORT_HOME: home, PLUGPORT_REGISTRY: url, ...more } }).ended;
  await run(["trust", "yes"]);
  await run(["install", "app", "--enable"]);
  repository.commit({
    ...within("plugins/app", pluginOf("app", "2.0.0", ["lib@2"])),
    ...within("plugins/lib", pluginOf("lib", "2.0.0")),
  });
  await user.json("marketplace", "sync", "acme");
  const saved = [home, user.project].map((path) => [path, folderOf({})]);
  for (const [path, copy] of saved) cpSync(path, copy, { recursive: true });

  const { createHost } = await import(join(PACKAGE_ROOT, "dist/host.js"));
  const host = await createHost({ project: user.project, home, registry: url });
  /** All that a user can see: what is listed, what runs, what is wrong, and both files. */
  async function look() {
    const [listed, runtime] = [await host.list(), await host.start()];
    const { context } = await runtime.emit("tool.before", {});
    await runtime.close();
    const files = ["plugport.json", "plugport.lock"].map((name) => readFileSync(join(user.project, name), "utf8"));
    return { listed, context, files, problems: (await host.doctor()).problems };
  }
  function reset() {
    for (const [path, copy] of saved) {
      rmSync(path, { recursive: true });
      cpSync(copy, path, { recursive: true });
    }
  }
  const withFault = (args: string[], fault: string, at: number) =>
    run(args, { NODE_OPTIONS: `--require ${resolve("e2e/disk-faults.cjs")}`, FAULT: fault, FAULT_AT: String(at) });

  /** Each point at which each command can meet the fault, with the state before and after. */
  async function pointsOf(fault: string) {
    const points = [];
    for (const args of COMMANDS) {
      const before = await look();
      const changes = Number(/changes: (\d+)/.exec((await withFault(args, fault, Infinity)).stderr)[1]);
      const after = await look();
      expect(after.problems).toEqual([]);
      expect(after.context).not.toEqual(before.context);
      for (let at = 1; at <= changes; at++) points.push({ args, at, before, after });
      reset();
    }
    return points;
  }

  /** The state is the old one or the new one, the next command gets to the new one, and nothing is left lying about. */
  async function recovers({ args, at, before, after }) {
    const state = await look();
    expect([before, after], `${args[0]} at ${at}`).toContainEqual(state);
    const isOld = JSON.stringify(state) === JSON.stringify(before);
    expect((await run(isOld ? args : ["sync", "--frozen"])).status).toBe(0);
    expect(await look()).toEqual(after);
    await host.gc();
    expect([
      readdirSync(user.project),
      readdirSync(join(home, "store/.leases")),
      existsSync(join(home, "journal.json")),
    ]).toEqual([["plugport.json", "plugport.lock"], [], false]);
    reset();
    return isOld;
  }
  return { home, url, host, run, look, withFault, pointsOf, recovers };
}

test("kill -9 at 100 seeded points of install, update and uninstall leaves the old state or the new", async ({
  user,
}) => {
  test.setTimeout(240_000);
  const { withFault, pointsOf, recovers } = await project(user);
  const points = await pointsOf("kill");
  const [chosen] = fc.sample(fc.subarray(points, { minLength: 100, maxLength: 100 }), { seed: 4680, numRuns: 1 });
  const outcomes = new Set<string>();
  for (const point of chosen) {
    expect((await withFault(point.args, "kill", point.at)).status).toBeNull();
    outcomes.add(`${point.args[0]} ${await recovers(point)}`);
  }
  expect(outcomes.size).toBe(2 * COMMANDS.length);
});

test("a disk that fills at any point leaves the old state, and says so", async ({ user }) => {
  test.setTimeout(240_000);
  const { withFault, pointsOf, recovers } = await project(user);
  for (const point of await pointsOf("full")) {
    const { status, stderr } = await withFault(point.args, "full", point.at);
    expect([status, stderr, await recovers(point)]).toEqual([
      1,
      expect.stringMatching(/plugport: There is no room.*plugport gc.*\n$/),
      true,
    ]);
  }
});

test("so does a write that the system itself refuses", async ({ user }) => {
  const { home, url, look } = await project(user);
  const before = await look();
  for (const args of COMMANDS) {
    const more = { PLUGPORT_HOME: home, PLUGPORT_REGISTRY: url };
    const { status, stderr } = await user.start("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", PLUGPORT, ...args], {
      more,
    }).ended;
    expect([status, stderr, await look()]).toEqual([1, expect.stringContaining("There is no room"), before]);
  }
});

test("eight processes at once all leave their mark, while gc runs beside them", async ({ user }) => {
  const names = Array.from({ length: 8 }, (_, n) => `p${n}`);
  await user.serve();
  const plugins = {
    ...Object.fromEntries(names.map((name) => [name, pluginOf(name, "1.0.0", ["shared"])])),
    shared: {},
  };
  await user.json("marketplace", "add", folderOf(marketplaceOf(plugins)));
  await user.json("trust", "yes");
  const collecting = async () => {
    for (let round = 0; round < 5; round++) await user.json("gc");
  };
  await Promise.all([...names.map((name) => user.json("install", name, "--enable")), collecting()]);
  expect(await user.json("list")).toMatchObject(
    [...names, "shared"].map((name) => ({ name, enabled: true, approved: true })),
  );
  expect(await user.json("doctor")).toMatchObject({ problems: [] });
  await Promise.all(names.map((name) => user.json("uninstall", name)));
  expect(await user.json("list")).toEqual([]);
});

test("a running host keeps its files through another process's updates and gc, until it is killed", async ({
  user,
}) => {
  const { home, run } = await project(user);
  const script = `const { createHost } = await import(${JSON.stringify(join(PACKAGE_ROOT, "dist/host.js"))});
    const runtime = await (await createHost()).start();
    console.log("started");
    process.stdin.on("data", async () => console.log((await runtime.emit("tool.before", {})).context.join()));`;
  const running = user.start(process.execPath, ["--input-type=module", "-e", script], {
    hasInput: true,
    more: { PLUGPORT_HOME: home },
  });
  await running.printed(/started/);
  for (const args of COMMANDS.slice(1)) await run(args);
  const collect = async () =>
    JSON.parse((await run(["gc", "--json"])).stdout)
      .removed.map(({ name }) => name)
      .toSorted();
  expect(await collect()).toEqual(["app", "lib"]);
  running.input.write("\n");
  await running.printed(/lib 1.0.0,app 1.0.0/);
  process.kill(running.pid, "SIGKILL");
  await running.ended;
  expect(await collect()).toEqual(["app", "left by a process that has ended", "lib"]);
});
