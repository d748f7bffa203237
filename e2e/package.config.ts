import { defineConfig } from "@playwright/test";
import base from "./playwright.config.ts";

/** Runs every end-to-end test against Plugport as a user installs it, outside this checkout. */
export default defineConfig({ ...base, testIgnore: [], globalSetup: "./install-package.ts" });
