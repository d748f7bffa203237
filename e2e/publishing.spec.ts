import { readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { listen } from "../lib/server/listen.ts";
import { createGitHub } from "../lib/testing/github.ts";
import { createRepository, guardOf, MANIFEST, marketplaceOf } from "../lib/testing/repository.ts";
import { makeAccount, PASSWORD, press } from "./accounts.ts";
import { expect, PLUGPORT, test, type User } from "./fixtures.ts";
import { expectUsable } from "./usable.ts";

const HOSTILE = "<img src=x onerror=alert(1)> leaks";

async function setUp(user: User, variables = {}) {
  const github = createGitHub();
  const forge = `http://127.0.0.1:${await listen(createServer(github.listener).unref(), "127.0.0.1", 0)}`;
  const repository = createRepository(
    marketplaceOf({ review: guardOf(["true"]), broken: { [MANIFEST]: { name: "broken", version: "^1" } } }),
  );
  github.create("acme/plugins", { path: repository.path, pushers: ["dev"], stars: 12 });
  user.set({ ...github.environmentAt(forge), ...variables });
  const server = await user.serve();
  return {
    ...server,
    github,
    repository,
    source: `${forge}/acme/plugins`,
    setupLink: await server.printed(/http\S+\/join#\S+/),
  };
}

async function publish(page: Page, url: string, source: string) {
  await page.goto(`${url}/publish`);
  await page.getByLabel("Repository").fill(source);
  await press(page, "Check");
  await expect(page.getByRole("heading", { name: "acme would list 1 plugin" })).toBeVisible();
}

test("an invited publisher publishes, verifies, yanks and revokes, and a host follows", async ({
  user,
  other,
  page: operator,
  browser,
}) => {
  const { url, setupLink, source, repository, output } = await setUp(user);
  await makeAccount(operator, setupLink, "boss");
  await operator.getByRole("link", { name: "invite people" }).click();
  await press(operator, "Invite");
  const invitation = await operator.getByRole("status").locator("code").innerText();

  const page = await (await browser.newContext()).newPage();
  const [errors, requests]: string[][] = [[], []];
  page
    .on("pageerror", (error) => errors?.push(error.message))
    .on("request", (request) => requests?.push(request.url()));
  await makeAccount(page, invitation, "dev");
  await publish(page, url, source);
  await expect(page.getByRole("region", { name: "Index report" })).toContainText(
    /not an exact version.*plugin\.json:3/s,
  );
  await expectUsable(page);
  expect((await fetch(`${url}/api/v1/marketplaces/acme`)).status).toBe(404);
  await press(page, "Publish acme");
  await page.waitForURL(/dashboard\/acme$/);

  await press(page, "Verify");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("has no file .plugport-owner");
  repository.commit({
    ".plugport-owner": /plugport-[0-9a-f]{32}/.exec(await page.getByRole("main").innerText())?.[0],
    [`plugins/review/${MANIFEST}`]: { name: "review", version: "1.1.0" },
  });
  await press(page, "Verify");
  await expect(page.locator("main header")).toContainText("verified");
  await press(page, "Re-index now");
  await expect(page.getByRole("table", { name: "Plugins" })).toContainText("1.1.0");

  other.set({ PLUGPORT_REGISTRY: url });
  await other.json("trust", "yes");
  await other.json("install", "acme/review", "--enable");
  await page.getByRole("link", { name: "review" }).click();
  await page.getByRole("group", { name: "1.1.0" }).getByLabel("Reason to yank").fill("Too slow");
  await press(page, "Yank");
  await expect(page.getByText("Yanked: “Too slow”")).toBeVisible();
  expect(await other.run("audit")).toMatchObject({ status: 0, stdout: expect.stringContaining("Too slow") });
  await page.getByRole("group", { name: "1.1.0" }).getByLabel("Reason to revoke").fill(HOSTILE);
  await press(page, "Revoke");
  await expect(page.getByText(`Revoked: “${HOSTILE}”`)).toBeVisible();
  expect(await other.run("audit")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/is revoked.*acme\/review@1\.0\.0/),
  });
  expect(JSON.parse((await other.run("emit", "tool.before", "--json")).stdout).verdict).toBe("ask");
  await page.getByRole("link", { name: "its page" }).click();
  await expect(page.getByRole("main")).toContainText(`This release is revoked: “${HOSTILE}”`);
  await expect(page.getByRole("heading", { name: "Install" })).toHaveCount(0);

  await operator.goto(`${url}/admin/audit?q=dev@`);
  await expect(operator.getByRole("table").locator("[data-column=Action]")).toHaveText([
    "release.revoke",
    "release.yank",
    "marketplace.sync",
    "marketplace.verify",
    "marketplace.add",
    "user.create",
  ]);
  const secret = new URL(invitation).hash.slice(1);
  const leaks = [...(requests ?? []).map((each) => each.split("#")[0]), output.stdout, output.stderr].filter(
    (text) => text?.includes(secret) || text?.includes(PASSWORD),
  );
  expect([errors, leaks]).toEqual([[], []]);
});

test("with GitHub and open sign-up, a stranger has a verified listing without the operator", async ({ user, page }) => {
  const { url, source, github } = await setUp(user, { PLUGPORT_SIGN_UP: "github" });
  github.state.visitor = "dev";
  await page.goto(`${url}/publish`);
  await page.getByRole("link", { name: "Sign in to publish" }).click();
  await press(page, "Continue with GitHub");
  await page.waitForURL(`${url}/publish`);
  await publish(page, url, source);
  await press(page, "Publish acme");
  await expect(page.locator("main header")).toContainText("verified");
  await page.getByRole("link", { name: "Its public page" }).click();
  await expect(page.getByRole("main")).toContainText("12 stars · MIT");
  await page.goto(`${url}/account`);
  await press(page, "Sign out");
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
});

test("a publisher does it all from the command line, on a private registry", async ({ user, other, page }) => {
  const { url, source, repository } = await setUp(user, { PLUGPORT_PRIVATE: "true" });
  await makeAccount(page, (await user.json("invite", "dev")).url, "dev");
  await page.goto(`${url}/account`);
  await page.getByLabel("Token name").fill("laptop");
  for (const scope of [/^publish/, /^withdraw/]) await page.getByLabel(scope).check();
  await press(page, "Make a token");
  const token = await page.getByRole("status").locator("code").innerText();
  await page.reload();
  expect(await page.content()).not.toContain(token);

  other.set({ PLUGPORT_REGISTRY: url });
  expect(await other.run("search")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is private.*plugport login/),
  });
  const piped = other.start(PLUGPORT, ["login"], { hasInput: true });
  piped.input.end("pp_wrong\n");
  expect((await piped.ended).status).toBe(1);
  const login = await other.atTerminal(["login"], [[/Token:/, ` ${token} `]]);
  expect([login.stdout.includes("dev@example.com"), login.stdout.includes(token)]).toEqual([true, false]);
  const logins = join(other.home, ".plugport/logins");
  expect(readdirSync(logins).map((name) => statSync(join(logins, name)).mode & 0o777)).toEqual([0o600]);

  const add = (answer: string) =>
    other.atTerminal(["marketplace", "add", source], [[/plugin\.json:3.*Publish it as acme\?/s, answer]]);
  expect([(await add("n")).status, (await other.json("marketplace", "list")).length, (await add("y")).status]).toEqual([
    1, 1, 0,
  ]);
  repository.commit({
    ".plugport-owner": /plugport-[0-9a-f]{32}/.exec((await other.run("marketplace", "verify", "acme")).stderr)?.[0],
  });
  expect((await other.json("marketplace", "verify", "acme")).trust).toBe("verified");
  expect((await other.run("yank", "acme/review@1.0.0")).status).toBe(2);
  expect((await other.json("yank", "acme/review@1.0.0", "--reason", "Slow")).status).toBe("yanked");
  expect((await other.json("yank", "acme/review@1.0.0", "--undo")).status).toBe("active");
  const everywhere = ["revoke", "acme/review@1.0.0", "--everywhere", "--reason", "Malware"];
  expect([(await other.run(...everywhere)).status, (await user.json(...everywhere)).plugins]).toEqual([
    1,
    ["acme/review"],
  ]);
  expect((await user.json("marketplace", "set", "acme", "--trust", "official")).trust).toBe("official");
  expect(await user.json("marketplace", "discover", "--org", "acme")).toMatchObject({ listed: 0, pending: 0 });
  await other.json("logout");
  expect((await other.run("whoami")).status).toBe(1);
});

/** An address for each page, and who may see it. */
const PAGES: Record<string, [path: string, who: "everyone" | "readers" | "accounts" | "operators"]> = {
  "sign-in": ["/sign-in", "everyone"],
  join: ["/join", "everyone"],
  "reset-password": ["/reset-password", "everyone"],
  ".": ["/", "readers"],
  search: ["/search?q=review", "readers"],
  publish: ["/publish", "readers"],
  "marketplaces/[name]": ["/marketplaces/acme", "readers"],
  "plugins/[marketplace]/[name]": ["/plugins/acme/review", "readers"],
  collections: ["/collections", "readers"],
  "collections/[name]": ["/collections/team?q=review", "accounts"],
  "collections/[name]/[plugin]": ["/collections/team/review", "accounts"],
  account: ["/account", "accounts"],
  dashboard: ["/dashboard", "accounts"],
  "dashboard/[name]": ["/dashboard/acme", "accounts"],
  "dashboard/[name]/[plugin]": ["/dashboard/acme/review", "accounts"],
  admin: ["/admin", "operators"],
  "admin/users": ["/admin/users", "operators"],
  "admin/jobs": ["/admin/jobs", "operators"],
  "admin/audit": ["/admin/audit", "operators"],
};

test("the table has every page", () => {
  const files = readdirSync("app", { recursive: true, encoding: "utf8" }).filter((file) =>
    /(page\.tsx|route\.ts)$/.test(file.replace("-page", "")),
  );
  expect(files.map(dirname).toSorted()).toEqual(
    [...Object.keys(PAGES), "api/[...path]", "feeds/[...path]", "healthz"].toSorted(),
  );
});

for (const mode of ["public", "private"]) {
  test(`on a ${mode} registry, each page shows itself to those it is for`, async ({
    user,
    page: operator,
    browser,
  }) => {
    const { url, setupLink, source } = await setUp(user, { PLUGPORT_PRIVATE: String(mode === "private") });
    await user.json("marketplace", "add", source);
    await user.run("marketplace", "add", `${source}-missing`);
    await makeAccount(operator, setupLink, "boss");
    await operator.request.post(`${url}/api/v1/collections`, { data: { name: "team" } });
    await operator.request.post(`${url}/api/v1/collections/team/entries`, { data: { plugins: ["acme/review"] } });
    const member = await (await browser.newContext()).newPage();
    await makeAccount(member, (await user.json("invite")).url, "dev");
    const isPhone = mode === "private";
    await operator.emulateMedia({ colorScheme: isPhone ? "dark" : "light" });
    await operator.setViewportSize({ width: isPhone ? 390 : 1280, height: 800 });
    for (const [path, who] of Object.values(PAGES)) {
      const isShut = who !== "everyone" && (who !== "readers" || mode === "private");
      const anonymous = await fetch(url + path, { redirect: "manual" });
      expect([anonymous.status, anonymous.headers.get("location")?.split("?")[0]], path).toEqual(
        isShut ? [307, "/sign-in"] : [200, undefined],
      );
      for (const answer of isShut ? [anonymous, await fetch(url + path, { headers: { rsc: "1" } })] : [])
        expect(await answer.text(), path).not.toMatch(/1\.0\.0|shell-guard|boss@/);
      expect((await member.request.get(url + path)).status(), path).toBe(who === "operators" ? 404 : 200);
      await operator.goto(url + path);
      await expectUsable(operator);
    }
  });
}
