import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLIENT_IDS, installCommand, updateCommands } from "../../lib/format/feed/clients.ts";
import {
  createRepository,
  folderOf,
  MANIFEST,
  MARKETPLACE,
  marketplaceOf,
  within,
} from "../../lib/testing/repository.ts";
import { expect, test, type User } from "../fixtures.ts";
import { clientOf } from "./clients.ts";

const SKILL = "skills/s/SKILL.md";
const skill = (text: string, name = "s") => `---\nname: ${name}\ndescription: A skill\n---\n${text}`;
const TOKEN = "an-operator-token-for-this-test";

async function registryOf(user: User, files: object, env = {}) {
  user.set({ PLUGPORT_ADMIN_TOKEN: TOKEN, ...env });
  const { url } = await user.serve();
  user.set({ PLUGPORT_REGISTRY: url, PLUGPORT_TOKEN: TOKEN });
  const repository = createRepository({ ...files });
  const { marketplace } = await user.json("marketplace", "add", repository.path);
  async function api(path: string, body?: object) {
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${url}/api/v1${path}`, { ...sent, headers: { authorization: `Bearer ${TOKEN}` } });
    expect(response.status, await response.clone().text()).toBe(200);
    return response.json();
  }
  const publish = (changes: object) => (
    repository.commit({ ...changes }),
    user.json("marketplace", "sync", marketplace)
  );
  return { url, repository, api, publish };
}

for (const id of CLIENT_IDS) {
  const program = id.replace("-code", "");

  test(`${id} installs from a feed, gets a change that kept its version, and follows a revert`, async ({ user }) => {
    const { url, repository, publish } = await registryOf(
      user,
      marketplaceOf({ p: { [SKILL]: skill("one") }, Up_Case: {} }),
    );
    const client = clientOf(id);
    await client.add(`${url}/feeds/acme.git`);
    await client.install("p", "acme");
    expect(await client.read("p", "acme", SKILL)).toBe(skill("one"));
    for (const text of ["two", "one"]) {
      await publish({ [`plugins/p/${SKILL}`]: skill(text) });
      await client.update("p", "acme");
      expect(await client.read("p", "acme", SKILL)).toBe(skill(text));
    }

    rmSync(repository.path, { recursive: true });
    const later = clientOf(id);
    await later.add(`${url}/feeds/acme.git`);
    await later.install("p", "acme");
    expect(await later.read("p", "acme", SKILL)).toBe(skill("one"));

    await user.json("revoke", "acme/p@1.0.0", "--reason", "Bad");
    await later.run(
      updateCommands(id, "p", "acme")[0] ?? "",
      `${program} plugin ${id === "codex" ? "remove" : "uninstall"} p@acme`,
    );
    expect((await later.attempt(installCommand(id, "p", "acme"))).status).not.toBe(0);
  });

  test(`${id} follows a collection: it waits for an approval, and goes back with a rollback`, async ({ user }) => {
    const { url, api, publish } = await registryOf(user, marketplaceOf({ p: { [SKILL]: skill("one") } }));
    await api("/collections", { name: "team" });
    await api("/collections/team/entries", { plugins: ["acme/p"] });
    const client = clientOf(id);
    await client.add(`${url}/feeds/team.git`);
    await client.install("p", "team");
    const updated = async () => (await client.update("p", "team"), client.read("p", "team", SKILL));
    await publish(within("plugins/p", { [SKILL]: skill("two"), "run.sh": "echo" }));
    expect(await updated()).toBe(skill("one"));
    await api("/collections/team/entries/p/approve", {
      version: (await api("/collections/team/entries/p/review")).version,
    });
    expect(await updated()).toBe(skill("two"));
    await api("/collections/team/entries/p/rollback", {});
    expect(await updated()).toBe(skill("one"));
  });

  test(`${id} takes the commands on a plugin's page, with a reserved name and dependencies in two marketplaces`, async ({
    user,
  }) => {
    const dependencies = [{ name: "lib", version: "^1.0.0" }, "far@agent-skills"];
    const app = { [MANIFEST]: { name: "app", version: "1.0.0", dependencies }, [SKILL]: skill("app") };
    const { url, api, publish } = await registryOf(
      user,
      marketplaceOf({ app, lib: {} }, { name: "claude-plugins-official" }),
    );
    await publish({ [`plugins/lib/${SKILL}`]: skill("lib") });
    await user.json(
      "marketplace",
      "add",
      createRepository(marketplaceOf({ far: { [SKILL]: skill("far") } }, { name: "agent-skills" })).path,
    );
    await api("/collections", { name: "team" });
    await api("/collections/team/entries", { plugins: ["claude-plugins-official/app"] });
    for (const [marketplace, feed, other] of [
      ["claude-plugins-official", "plugport-claude-plugins-official", "plugport-agent-skills"],
      ["team", "team", "team"],
    ] as const) {
      const page = await (await fetch(`${url}/plugins/${marketplace}/app`)).text();
      const client = clientOf(id);
      await client.run(
        ...(page.match(new RegExp(`(?<=>)${program} plugin (marketplace add|install|add) [^<]+`, "g")) ?? []),
      );
      expect([await client.read("lib", feed, SKILL), await client.read("far", other, SKILL)]).toEqual([
        skill("lib"),
        skill("far"),
      ]);
      if (id === "claude-code") expect(await client.run("claude plugin list")).not.toMatch(/Error|✘/);
    }
  });

  test(`${id} installs from a private registry, with a token that git keeps`, async ({ user }) => {
    const { url } = await registryOf(user, marketplaceOf({ p: { [SKILL]: skill("one") } }), {
      PLUGPORT_PRIVATE: "true",
    });
    const client = clientOf(id);
    expect((await client.attempt(`${program} plugin marketplace add ${url}/feeds/acme.git`)).status).not.toBe(0);
    writeFileSync(join(client.home, ".gitconfig"), "[credential]\nhelper = store\n");
    writeFileSync(join(client.home, ".git-credentials"), `${url.replace("//", `//me:${TOKEN}@`)}\n`);
    await client.add(`${url}/feeds/acme.git`);
    await client.install("p", "acme");
    expect(await client.read("p", "acme", SKILL)).toBe(skill("one"));
  });

  test(`${id} adds an export with no registry running`, async ({ user }) => {
    await registryOf(user, marketplaceOf({ p: { [MANIFEST]: null, [SKILL]: skill("one") } }));
    await user.json("trust", "yes");
    await user.json("install", "acme/p");
    const { path } = await user.json("export", "vendor", "--name", "ours");
    await user.stopAll();
    const client = clientOf(id);
    await client.add(path);
    await client.install("p", "ours");
    expect(await client.run(`${program} plugin list`)).toMatch(/p@ours/);
    if (id !== "codex") return;
    await user.json("uninstall", "p");
    await user.json("install", folderOf({ [MANIFEST]: { name: "p", version: "1.0.0" }, [SKILL]: skill("two") }));
    await user.json("export", "vendor");
    await client.install("p", "ours");
    expect(await client.read("p", "ours", SKILL)).toBe(skill("two"));
  });
}

test("Claude Code sees an entry's own skills alone, follows a rename, and stops loading what is revoked", async ({
  user,
}) => {
  const listing = (name: string, renames = {}) => ({
    [MARKETPLACE]: { name: "acme", renames, plugins: [{ name, source: "./", strict: false, skills: ["./skills/a"] }] },
  });
  const skills = { "skills/a/SKILL.md": skill("", "a"), "skills/b/SKILL.md": skill("", "b") };
  const { url, api, publish } = await registryOf(user, { ...listing("old"), ...skills });
  const claude = clientOf("claude-code");
  await claude.add(`${url}/feeds/acme.git`);
  await claude.install("old", "acme");
  expect(await claude.run("claude plugin details old@acme")).toMatch(/Skills \(1\) +a\n/);
  await publish(listing("new", { old: "new" }));
  await claude.run("claude plugin marketplace update acme", "claude plugin list");
  await claude.install("new", "acme");
  expect(await claude.run("claude plugin list")).not.toContain("old@acme");
  await api("/plugins/acme/new/revoke", { version: (await api("/plugins/acme/new/spec")).version, reason: "Bad" });
  expect(await claude.run("claude plugin marketplace update acme", "claude plugin list")).toContain("failed to load");
});

test("each client installs a plugin whose entry adds hooks and servers, and Claude Code finds them all", async ({
  user,
}) => {
  const hook = [{ hooks: [{ type: "command", command: "true" }] }];
  const own = {
    [MANIFEST]: { name: "p", version: "1.0.0", hooks: { hooks: { PreToolUse: hook } } },
    "hooks/hooks.json": { hooks: { Setup: hook } },
  };
  const entry = { name: "p", source: "./p", hooks: { Stop: hook }, mcpServers: { s: { command: "true" } } };
  const { url } = await registryOf(user, { [MARKETPLACE]: { name: "acme", plugins: [entry] }, ...within("p", own) });
  for (const id of CLIENT_IDS) {
    const client = clientOf(id);
    await client.add(`${url}/feeds/acme.git`);
    await client.install("p", "acme");
    if (id !== "claude-code") continue;
    expect(await client.run("claude plugin details p@acme")).toMatch(/Hooks \(3\).*MCP servers \(1\)/s);
    expect(await client.run("claude plugin list")).not.toMatch(/Error|✘|⚠/);
  }
});
