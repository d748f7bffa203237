import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../../test-results",
  testMatch: "*.check.ts",
  timeout: 15 * 60_000,
  expect: { timeout: 15_000 },
  workers: 1,
  reporter: "list",
});
