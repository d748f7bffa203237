import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

function findChromium() {
  const onPath = NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)));
  // Ubuntu's chromium-browser can be a stub that only asks for a snap.
  return [...onPath, chromium.executablePath()].find(
    (path) => existsSync(path) && spawnSync(path, ["--version"]).status === 0,
  );
}

/** A Chromium on the PATH, else the system's package if we may install one, else Playwright's own download. */
export function ensureChromium() {
  const asRoot =
    process.getuid?.() === 0
      ? ["apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium"]
      : [];
  let found = findChromium();
  for (const installer of [...asRoot, "node_modules/.bin/playwright install --no-shell chromium"]) {
    if (found) break;
    spawnSync(installer, { shell: true, stdio: "inherit" });
    found = findChromium();
  }
  if (!found) throw new Error("No Chromium could be installed. Install one, and put it on the PATH.");
  return found;
}
