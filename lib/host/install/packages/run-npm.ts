// npm itself resolves and unpacks, by the user's own configuration. It is given a package.json of our making, so that
// nothing of the plugin's, such as an .npmrc or a workspace, can steer it.
import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { LIMITS } from "../../../format/limits.ts";
import type { JsonObject } from "../../../format/model.ts";
import { SUPPLIED_BY_HOST } from "../../../format/plugin/packages.ts";
import { hideLogin, truncate } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Session } from "../fetch/session.ts";
import type { Needs } from "./needs.ts";

/** An empty package that stands in for those which the host supplies, so that npm never fetches them. */
const STAND_IN = "supplied";

const SETTINGS = {
  ignore_scripts: true,
  // To prepare a package from git, npm would run its scripts all the same.
  git: "/usr/bin/false",
  allow_git: "none",
  allow_remote: "none",
  omit_lockfile_registry_resolved: true,
  package_lock: true,
  package_lock_only: false,
  lockfile_version: 3,
  install_strategy: "hoisted",
  install_links: false,
  legacy_peer_deps: false,
  dry_run: false,
  global: false,
  location: "project",
  workspaces: false,
  audit: false,
  fund: false,
  update_notifier: false,
  loglevel: "error",
  color: false,
};

/** Runs npm in a new staging folder whose lockfile holds `packages`, and returns the folder. */
export async function runNpm(
  session: Session,
  id: string,
  needs: Needs,
  packages: JsonObject,
  args: string[],
): Promise<string> {
  if (session.offline)
    throw new PlugportError(
      "not-in-store",
      `The packages of ${id} are not on this machine.`,
      "Run it again without --offline.",
    );
  session.report("packages", id);
  const folder = session.lease.stagingPath();
  const supplied = (value: (name: string) => unknown, prefix = ""): JsonObject =>
    Object.fromEntries(Array.from(SUPPLIED_BY_HOST, (name) => [prefix + name, value(name)]));
  const root = {
    dependencies: { ...needs.dependencies, ...supplied(() => `file:${STAND_IN}`) },
    optionalDependencies: needs.optionalDependencies,
  };
  const standIn = { name: STAND_IN, version: "0.0.0" };
  const links = supplied(() => ({ resolved: STAND_IN, link: true }), "node_modules/");
  const write = (path: string, value: unknown): void => writeFileSync(join(folder, path), JSON.stringify(value));
  mkdirSync(join(folder, STAND_IN), { recursive: true });
  write(`${STAND_IN}/package.json`, standIn);
  write("package.json", { ...root, overrides: supplied((name) => `$${name}`) });
  write("package-lock.json", {
    lockfileVersion: 3,
    packages: { "": root, ...packages, ...links, [STAND_IN]: standIn },
  });
  if (session.npmrc && existsSync(session.npmrc)) copyFileSync(session.npmrc, join(folder, ".npmrc"));

  const own = Object.entries(SETTINGS).map(([key, value]) => [`npm_config_${key}`, String(value)]);
  const inherited = Object.entries(sharedEnvironment()).filter(
    ([name]) => !Object.hasOwn(SETTINGS, name.toLowerCase().replace(/^npm_config_/, "")) || !/^npm_config_/i.test(name),
  );
  try {
    await promisify(execFile)("npm", [...args, "--ignore-scripts", "--include=optional", "--include=peer"], {
      cwd: folder,
      env: Object.fromEntries([...inherited, ...own]),
      timeout: LIMITS.fetchSeconds * 1000,
      signal: session.signal,
    });
  } catch (error) {
    throw npmFailed(id, error);
  }
  return folder;
}

function npmFailed(id: string, error: unknown): PlugportError {
  if (errorCode(error) === "ENOENT")
    return new PlugportError(
      "program-missing",
      `${id} needs npm packages, and npm is not on the PATH.`,
      "Install npm.",
    );
  const said = String(error instanceof Error && "stderr" in error ? error.stderr : "")
    .split("\n")
    .map((line) => line.replace(/^npm (error|ERR!)/, "").trim())
    .filter((line) => line && !line.includes("complete log"));
  if (said.includes("code EINTEGRITY")) {
    const message = `A package of ${id} does not match its locked integrity hash, so nothing was installed.`;
    return new PlugportError(
      "integrity-mismatch",
      message,
      "Try again. If it fails the same way, tell whoever runs your npm registry.",
    );
  }
  return new PlugportError(
    "packages-failed",
    `npm could not install the packages of ${id}: ${truncate(hideLogin(said.slice(0, 3).join(" ")), 400) || "it was stopped"}`,
    "Check npm's registry and login with `npm view`. Packages from git or a URL are not installed.",
  );
}
