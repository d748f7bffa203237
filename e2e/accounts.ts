import type { Page } from "@playwright/test";

export const PASSWORD = "a long enough password";

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export async function makeAccount(page: Page, link: string, name: string) {
  await page.goto(link);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Email").fill(`${name}@example.com`);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Make the account");
  await page.waitForURL(/dashboard$/);
}
