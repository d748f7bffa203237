import { defineConfig } from "@playwright/test";
import { ensureChromium } from "./browser.ts";

export default defineConfig({
  outputDir: "../test-results",
  testIgnore: "package.spec.ts",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  use: {
    launchOptions: {
      executablePath: (process.env.E2E_CHROMIUM ??= ensureChromium()),
      args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
    },
  },
});
