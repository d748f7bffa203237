// Installs the real clients outside the project, and runs the checks where there is no network but loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4", "@github/copilot@1.0.102"];

if (process.platform !== "linux" || process.arch !== "x64") throw new Error("This needs Linux on x64.");
const clients = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "plugport-clients");
mkdirSync(clients, { recursive: true });
execFileSync("npm", ["install", "--prefix", clients, "--ignore-scripts", "--no-audit", "--no-fund", ...PACKAGES], {
  stdio: "inherit",
});

const marketplaces = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const checks = "ip link set lo up && exec node_modules/.bin/playwright test --config e2e/clients/clients.config.ts";
const { status } = spawnSync("unshare", ["--map-root-user", "--net", "sh", "-c", checks], {
  stdio: "inherit",
  env: { ...process.env, E2E_CLIENTS: clients, E2E_MARKETPLACES: JSON.stringify(marketplaces) },
});
process.exitCode = status ?? 1;
