import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createRepository, executable, guardOf, MANIFEST, marketplaceOf } from "../lib/testing/repository.ts";
import { expect, test } from "./fixtures.ts";

const guardAgainst = (word: string) =>
  `#!/bin/sh\nif grep -q ${word}; then echo "No ${word} on Fridays" >&2; exit 2; fi\n`;

test("from a commit to a blocked call, and the old bytes after a silent change", async ({ user, page }) => {
  const repository = createRepository(
    marketplaceOf({
      "release-gate": {
        [MANIFEST]: { name: "release-gate", version: "1.0.0", description: "Keeps deployments out of Fridays." },
        ...guardOf(["${CLAUDE_PLUGIN_ROOT}/gate.sh"], "Bash"),
        "gate.sh": executable(guardAgainst("deploy")),
        "README.md": "# Why\n\nWeekends are for **resting**.",
      },
    }),
  );
  const { url } = await user.serve();
  const verdictOn = (command: string) =>
    user.json("emit", "tool.before", "--data", JSON.stringify({ tool: "bash", args: { command } }));

  await test.step("add the repository", async () => {
    const { status, stdout } = await user.run("marketplace", "add", `git+file://${repository.path}`);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/release-gate +1\.0\.0 +added/)]);
  });

  const command = await test.step("search, and read the page", async () => {
    expect((await user.run("search", "deployment")).stdout).toContain("acme/release-gate");
    await page.goto(url);
    await page.getByRole("searchbox").fill("friday deployment");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "acme/release-gate" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("release-gate");
    await expect(page.getByText("community", { exact: true })).toBeVisible();
    await expect(page.getByRole("region", { name: "What it runs" })).toContainText("${CLAUDE_PLUGIN_ROOT}/gate.sh");
    await expect(page.getByRole("region", { name: "README" }).locator("strong")).toHaveText("resting");
    return page.getByRole("region", { name: "Install" }).locator("code").first().innerText();
  });

  await test.step("install with the page's command, and enable", async () => {
    const install = command.split(" ").slice(1);
    expect(await user.run(...install)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("plugport trust yes"),
    });
    await user.json("trust", "yes");
    expect((await user.run(...install)).stdout).toContain("${CLAUDE_PLUGIN_ROOT}/gate.sh");
    expect(await verdictOn("make deploy")).toMatchObject({ verdict: "continue" });
    await user.json("enable", "release-gate");
    expect(await user.json("list")).toMatchObject([{ id: "acme/release-gate", version: "1.0.0", enabled: true }]);
  });

  await test.step("the hook blocks a call", async () => {
    expect(await verdictOn("make deploy")).toMatchObject({ verdict: "block", reason: "No deploy on Fridays" });
    expect(await verdictOn("make test")).toMatchObject({ verdict: "continue" });
  });

  await test.step("the content changes, and its version does not", async () => {
    repository.commit({ "plugins/release-gate/gate.sh": executable(guardAgainst("test")) });
    expect((await user.run("marketplace", "sync", "acme")).stdout).toMatch(
      /1\.0\.0\+[0-9a-f]{8} +updated[^]*already names other content/,
    );
    expect((await user.run("marketplace", "sync", "acme")).stdout).toMatch(
      /^acme at \w{8} lists 1 plugin, and no release changed\. Its entries: 1 unchanged \(1 with warnings\)\.\n/,
    );
    await page.reload();
    await expect(page.getByRole("region", { name: "Releases" }).getByRole("listitem")).toHaveText([
      /1\.0\.0\+.*current.*same version, new content/,
      /^1\.0\.0[^+]/,
    ]);
  });

  await test.step("@1.0.0 still gives the old bytes, with the repository and the store gone", async () => {
    await user.json("uninstall", "release-gate");
    for (const folder of [repository.path, join(user.home, ".plugport/store")]) rmSync(folder, { recursive: true });
    const [old] = await user.json("install", "acme/release-gate@1.0.0", "--enable");
    expect(readFileSync(join(old.path, "gate.sh"), "utf8")).toBe(guardAgainst("deploy"));
    expect(JSON.parse(readFileSync(join(user.project, "plugport.lock"), "utf8")).plugins[old.id]).toMatchObject({
      version: "1.0.0",
      release: old.release,
    });
    expect(await verdictOn("make deploy")).toMatchObject({ verdict: "block" });
    await user.json("disable", "release-gate");
    expect(await verdictOn("make deploy")).toMatchObject({ verdict: "continue" });
  });
});

test("the bundled guard is listed as official at first start, and works", async ({ user }) => {
  const server = await user.serve();
  const suggested = (await server.printed(/plugport search .*/)).split(" ").slice(1);
  expect(await user.json(...suggested)).toMatchObject({
    plugins: ["shell-guard", "generated-guard"].map((name) => ({ id: `plugport/${name}`, trust: "official" })),
  });
  await user.json("trust", "yes");
  await user.json("install", "shell-guard", "git-workflow", "--enable");
  const { stdout } = await user.run(
    "emit",
    "tool.before",
    "--data",
    '{"tool":"bash","args":{"command":"git push --force origin main"}}',
  );
  expect(stdout).toMatch(/^block by plugport\/shell-guard\n.*shared branch/);
  expect((await user.run("show", "git-workflow")).stdout).toMatch(/Commands +commit, pr/);
});
