import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { createRepository, folderOf, guardOf, MANIFEST, marketplaceOf, within } from "../lib/testing/repository.ts";
import { expect, PLUGPORT, test } from "./fixtures.ts";

const blocking = (word: string) => ({
  ...guardOf(['sh "${CLAUDE_PLUGIN_ROOT}/no.sh"']),
  "no.sh": `echo ${word} >&2; exit 2\n`,
});
const ESCAPE = "\u001b";

test("with no terminal, a change in what runs is shown and refused until --yes", async ({ user }) => {
  const repository = createRepository(marketplaceOf({ gate: blocking("one") }));
  const server = await user.serve();
  await user.json("marketplace", "add", repository.path);
  await user.json("trust", "yes");
  const reason = async () => (await user.json("emit", "tool.before")).reason;
  const piped = await user.start(PLUGPORT, ["install", "gate", "--enable"], { more: { NO_COLOR: undefined } }).ended;
  expect(piped).toEqual({ status: 0, stdout: expect.not.stringContaining(ESCAPE), stderr: "" });
  expect((await user.run("update")).stdout).toBe("Up to date.\n");

  repository.commit(within("plugins/gate", blocking(`two${ESCAPE}[2J`)));
  await user.json("marketplace", "sync", "acme");
  const shown = /same version, new content\n +~ no\.sh[^]*-echo one.*\n.*\+echo two\\u\{1b\}/;
  expect(await user.run("diff", "gate")).toMatchObject({ status: 0, stdout: expect.stringMatching(shown) });
  const refused = await user.run("update", "--json");
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(shown) });
  expect([JSON.parse(refused.stdout).error, await reason()]).toMatchObject([
    { code: "consent-required", changes: [{ id: "acme/gate" }] },
    "one",
  ]);
  expect((await user.run("update", "--yes")).stdout).toMatch(/^Updated acme\/gate 1\.0\.0 → 1\.0\.0\+/);

  process.kill(server.pid);
  await server.ended;
  expect(await user.run("update")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("cannot be reached"),
  });
  expect((await user.run("rollback", "gate")).stdout).toMatch(/^Rolled back acme\/gate/);
  expect([await reason(), (await user.run("doctor")).stdout]).toEqual(["one", expect.stringContaining("no problem")]);
});

test("a terminal is asked about trust once, about a secret unseen, and about each change", async ({ user }) => {
  const userConfig = { key: { type: "string", title: "a key", sensitive: true, required: true } };
  const repository = createRepository({
    [MANIFEST]: { name: "p", version: "1.0.0", userConfig },
    ...blocking("$CLAUDE_PLUGIN_OPTION_KEY"),
  });
  const first = await user.atTerminal(
    ["install", `git+file://${repository.path}`, "--enable"],
    [
      [/Trust this project\?/, "y"],
      [/key \(hidden.*: /, "dummy-secret"],
    ],
  );
  expect(first).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Fetching git\+file[^]*Installed direct\/p/),
  });
  expect([first.stdout.includes("dummy-secret"), first.stdout.includes(`${ESCAPE}[1m`)]).toEqual([false, false]);
  expect((await user.atTerminal(["list"], [], { NO_COLOR: undefined, CI: undefined })).stdout).toContain(
    `${ESCAPE}[1mdirect/p`,
  );

  repository.commit(blocking("two"));
  expect((await user.atTerminal(["update"], [[/\+echo two[^]*Let this run\?/, ""]])).status).toBe(1);
  expect((await user.json("emit", "tool.before")).reason).toBe("dummy-secret");
  expect((await user.atTerminal(["update"], [[/Let this run\?/, "Yes"]])).status).toBe(0);
  expect((await user.json("emit", "tool.before")).reason).toBe("two");
});

test("a no to trust is kept too", async ({ user }) => {
  const plugin = folderOf(blocking("one"));
  expect((await user.atTerminal(["install", plugin], [[/Trust this project\?/, "n"]])).status).toBe(1);
  expect(await user.atTerminal(["install", plugin])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^plugport: .*plugport trust yes/),
  });
});

test("settings and components are given by flag and by pipe, and scopes are listed apart", async ({ user }) => {
  const userConfig = { key: { type: "string", sensitive: true, required: true }, units: { type: "string" } };
  const skills = Object.fromEntries(["a", "b", "c"].map((name) => [`skills/${name}/SKILL.md`, ""]));
  const plugin = folderOf({ [MANIFEST]: { name: "p", version: "1.0.0", userConfig }, ...skills });
  const installed = await user.run("add", plugin, "--scope", "user", "--enable", "--set", "units=a=b");
  expect(installed.stdout).toMatch(/needs configuration.*unpinned[^]*plugport config direct\/p --scope user key/);
  const piping = user.start(PLUGPORT, ["config", "p", "key"], { hasInput: true });
  piping.input.end("dummy-secret\n");
  expect((await piping.ended).stdout).toMatch(/key +\(secret\)[^]*units +a=b/);
  expect(readFileSync(join(user.home, ".plugport/user/plugport.json"), "utf8")).not.toContain("dummy");

  expect((await user.run("enable", "p", "b", "--only")).stdout).toContain("a (off), b, c (off)");
  expect((await user.run("disable", "p", "skill:b")).stdout).toContain("b (off)");
  expect([await user.json("list"), await user.json("list", "--all")]).toMatchObject([
    [],
    [{ scope: "user", enabled: true }],
  ]);
});

test("a clone is restored by one command, and every command's help has an example", async ({ user }) => {
  await user.serve();
  await user.json("trust", "yes");
  await user.json("install", "shell-guard", "--enable");
  const cwd = folderOf({});
  cpSync(user.project, cwd, { recursive: true });
  expect(await user.start(PLUGPORT, ["sync", "--frozen"], { cwd, more: { HOME: folderOf({}) } }).ended).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^Restored plugport\/shell-guard\n[^]*plugport trust yes\n$/),
    stderr: "",
  });

  const commands = Array.from(
    (await user.run("--help")).stdout.split("\nExample")[0].matchAll(/^ {2}([a-z]+)/gm),
    ([, name]) => name,
  );
  expect(commands).toEqual(expect.arrayContaining(["sync", "update", "diff", "rollback", "doctor", "gc"]));
  for (const name of commands.filter((each) => each !== "help"))
    expect((await user.run(name, "--help")).stdout).toContain(`Examples:\n  plugport ${name}`);
});

test("Ctrl-C during a fetch ends git too", async ({ user }) => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/stalled.git`;
  const installing = user.start(PLUGPORT, ["install", url, "--scope", "user"]);
  const [connection] = await once(server, "connection");
  process.kill(installing.pid, "SIGINT");
  await once(
    connection.resume().on("error", () => {}),
    "close",
  );
  server.close();
  expect([(await installing.ended).status, await user.json("list", "--all")]).toEqual([null, []]);
});
