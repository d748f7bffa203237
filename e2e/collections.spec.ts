import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createRepository, guardOf, MANIFEST, MARKETPLACE, marketplaceOf, within } from "../lib/testing/repository.ts";
import { makeAccount, press } from "./accounts.ts";
import { expect, test } from "./fixtures.ts";
import { expectUsable } from "./usable.ts";

const HOSTILE = "echo '<img src=x onerror=alert(1)>\u202e'";

test("a curator makes a collection, reviews a change and rolls it back, and git and export follow", async ({
  user,
  page,
}) => {
  const { url, printed } = await user.serve();
  const review = { [MANIFEST]: { name: "review", version: "1.0.0", dependencies: ["lib"] }, "README.md": "One" };
  const repository = createRepository(marketplaceOf({ review, lib: {} }));
  await user.json("marketplace", "add", repository.path);
  async function served() {
    const folder = `clone-${Date.now()}`;
    await user.start("git", ["clone", `${url}/feeds/team.git`, folder]).ended;
    const { plugins } = JSON.parse(readFileSync(join(user.project, folder, MARKETPLACE), "utf8"));
    return plugins.map(({ name, version }: Record<string, string>) => `${name}@${version}`);
  }

  await makeAccount(page, await printed(/http\S+\/join#\S+/), "boss");
  await page.getByRole("link", { name: "Collections", exact: true }).click();
  await page.getByLabel("Name").fill("team");
  await press(page, "Make it");
  await page.getByLabel("Search every marketplace").fill("acme review");
  await press(page, "Search");
  await press(page, "Add this");
  await expect(page.getByRole("table", { name: "Entries" })).toContainText("from acme/lib, needed by review");
  await page.getByLabel("Or give ids").fill("plugport/git-workflow, acme/none");
  await press(page, "Add");
  await expect(page.getByRole("alert").filter({ hasText: 'no plugin "acme/none"' })).toBeVisible();
  await page.getByLabel("Hours to wait").fill("0.5");
  await press(page, "Save");
  await expect(page.getByText("Saved.")).toBeVisible();

  repository.commit(within("plugins/review", { ...guardOf([HOSTILE]), "README.md": "Two" }));
  await user.json("marketplace", "sync", "acme");
  await expect(async () => {
    await page.reload();
    await expect(page.getByText("It needs your approval")).toBeVisible({ timeout: 200 });
  }).toPass();
  await expectUsable(page);
  expect(await served()).toEqual(["lib@1.0.0", "review@1.0.0"]);
  await page.getByRole("link", { name: "Review review" }).click();
  await expect(page.getByRole("main")).toContainText(/1 hook added.*onerror=alert\(1\)>\\u\{202e\}.*-One.*\+Two/s);
  await expect(page.locator("main img")).toHaveCount(0);
  await expectUsable(page);
  await page.getByRole("button", { name: /^Approve/ }).click();
  await page.waitForURL(/collections\/team$/);
  expect((await served())[1]).toMatch(/^review@1\.0\.0\+/);
  await press(page, "Roll back to 1.0.0");
  await expect(page.getByText("It was rejected")).toBeVisible();
  expect(await served()).toEqual(["lib@1.0.0", "review@1.0.0"]);

  await user.json("trust", "yes");
  await user.json("install", "team/review");
  expect((await user.run("export", "out", "--name", "ours")).stdout).toContain(
    `codex plugin marketplace add ${user.project}/out`,
  );
  const refused = await user.run("export", ".");
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("nothing was changed")]);
});

test("pages give each client's commands with no script, and say what the feed leaves out", async ({
  user,
  browser,
}) => {
  const { url } = await user.serve();
  const plugins = { agent: { "agents/a.md": "" }, Up_Case: {} };
  await user.json("marketplace", "add", createRepository(marketplaceOf(plugins, { name: "healthcare" })).path);
  const page = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  const install = page.getByRole("region", { name: "Install" });
  for (const path of ["/marketplaces/healthcare", "/plugins/healthcare/agent"]) {
    await page.goto(url + path);
    await expect(install.getByText(`plugport install healthcare/agent --registry ${url}`)).toBeVisible();
    await page.getByLabel("Copilot CLI").check();
    expect(await install.locator("code:visible").first().innerText()).toBe(
      `copilot plugin marketplace add ${url}/feeds/healthcare.git\ncopilot plugin install agent@plugport-healthcare`,
    );
  }
  // Codex loads no agents, and this plugin has nothing else.
  await expect(page.getByRole("radio")).toHaveCount(3);
  for (const path of ["/marketplaces/healthcare", "/plugins/healthcare/Up_Case"]) {
    await page.goto(url + path);
    await expect(page.getByText("Copilot CLI would refuse the whole feed over its name")).toBeVisible();
  }
});
