import { folderOf, guardOf, MANIFEST, MARKETPLACE, marketplaceOf, writeFiles } from "../lib/testing/repository.ts";
import { expect, test } from "./fixtures.ts";

test("bad usage exits 2, and a failure exits 1 with one line and a hint", async ({ user }) => {
  for (const args of [
    [],
    ["nope"],
    ["install"],
    ["trust", "maybe"],
    ["serve", "--port", "x"],
    ["marketplace", "add", ".", "--trust", "high"],
  ]) {
    expect((await user.run(...args)).status, args.join(" ")).toBe(2);
  }
  expect(JSON.parse((await user.run("install", "--json")).stdout).error.code).toBe("bad-usage");
  expect((await user.run("--help")).status).toBe(0);
  const { url } = await user.serve();
  await user.stopAll();
  const { status, stdout, stderr } = await user.run("search", "x", "--registry", url, "--json");
  expect([status, JSON.parse(stdout).error.code]).toEqual([1, "registry-unreachable"]);
  expect(stderr).toMatch(/^plugport: .*plugport serve.*\n$/);
});

test("adding exits 0 whatever the entries report, and 1 if nothing could be read", async ({ user }) => {
  const { url } = await user.serve();
  const plugins = [
    { name: "far", source: { source: "url", url: `${url}/a/b` } },
    { name: "lost", source: "./lost" },
    { name: "p", source: "./plugins/p" },
  ];
  writeFiles(user.project, marketplaceOf({ p: {} }, { plugins }));
  const { status, stdout } = await user.run("marketplace", "add", ".");
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /far +invalid\n.*may not reach "127\.0\.0\.1:[^]*lost +invalid\n.*"\.\/lost" is not a folder.*\n.*marketplace\.json:\d+:\d+\n.*p +1\.0\.0 +added/,
  );
  writeFiles(user.project, { [MARKETPLACE]: "{" });
  expect(await user.run("marketplace", "sync", "acme")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("not valid JSON"),
  });
  expect(await user.json("marketplace", "remove", "acme")).toEqual({ name: "acme", nameFreed: false });
});

test("a publisher's text cannot steer the terminal", async ({ user }) => {
  const hostile = "x\u001b[2J\u009b\r\u202e\nEnabled everything";
  const files = {
    [MANIFEST]: {
      name: "p",
      version: "1.0.0",
      description: hostile,
      [hostile]: 1,
      userConfig: { [hostile]: { title: hostile } },
    },
    ...guardOf([`echo '${hostile}' >&2; exit 2`]),
  };
  await user.serve();
  const commands = [
    ["marketplace", "add", folderOf(marketplaceOf({ p: files }))],
    ["search"],
    ["trust", "yes"],
    ["install", "p", "--enable"],
    ["show", "p"],
    ["show", "p", "--json"],
    ["emit", "tool.before"],
    ["config", "p"],
    ["doctor"],
  ];
  for (const args of commands) {
    const { status, stdout } = await user.run(...args);
    expect([status, stdout], args.join(" ")).toEqual([
      0,
      expect.not.stringMatching(/[^\P{Cc}\n]|\p{Bidi_Control}|^Enabled everything/mu),
    ]);
  }
  expect((await user.json("show", "p")).description).toBe(hostile);
});
