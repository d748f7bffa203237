import { defineConfig } from "@playwright/test";
import base from "./playwright.config.ts";

/** Runs the end-to-end tests against Plugport as a user installs it. The slow ones of disk faults gain nothing by that. */
export default defineConfig({ ...base, testIgnore: "faults.spec.ts", globalSetup: "./install-package.ts" });
