import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const made: string[] = [];

export function scratch(prefix = "") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `plugport-test-${prefix}`)));
  made.push(folder);
  return folder;
}

export function removeScratch() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Keeps tests away from the developer's own registry, store, git settings and proxies. */
export function isolatedEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(PLUGPORT_|GIT_|XDG_|GITHUB_|npm_|FORCE_COLOR$|\w+_proxy$)/i.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    HOME: scratch("home-"),
    GIT_CONFIG_NOSYSTEM: "1",
    NO_COLOR: "1",
    PLUGPORT_GITHUB_API_URL: "off",
  };
}
