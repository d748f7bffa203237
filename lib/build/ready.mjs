// Installs and builds whatever is missing or stale. It is JavaScript because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SOURCES = [
  "app",
  "db",
  "lib",
  "public",
  "package.json",
  "package-lock.json",
  "next.config.mjs",
  "postcss.config.mjs",
  "tsconfig.json",
];
const NOT_SOURCE = /\.test\.tsx?$|^lib\/testing\/|\/validators\.js$/;
const STAMP = "dist/.built-from";

if (!isInstalled()) {
  console.error("Installing Plugport's packages. The first time can take a few minutes.");
  // npm hands its own flags down, and those of `npm install --global <git url>` or `npm pack --dry-run` must stop here.
  run("npm", ["ci", "--include=dev", "--global=false", "--dry-run=false", "--prefix", "."]);
}
const fingerprint = fingerprintSources();
if (!existsSync(".next/BUILD_ID") || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== fingerprint) {
  console.error("Building Plugport.");
  run(process.execPath, ["--import", "jiti/register", "lib/build/build.ts"]);
  writeFileSync(STAMP, fingerprint);
}

/** @returns {boolean} */
function isInstalled() {
  /** @type {{ packages: Record<string, { version: string, dependencies?: object, devDependencies?: object }> }} */
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.keys({ ...packages[""]?.dependencies, ...packages[""]?.devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    const manifest = join(folder, "package.json");
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === packages[folder]?.version;
  });
}

/** @returns {string} */
function fingerprintSources() {
  const hash = createHash("sha256");
  const paths = SOURCES.flatMap((source) =>
    statSync(source).isFile()
      ? [source]
      : readdirSync(source, { recursive: true, encoding: "utf8" }).map((path) => join(source, path)),
  );
  for (const path of paths.toSorted()) {
    if (!NOT_SOURCE.test(path) && statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}

/**
 * Its output goes to standard error, which leaves `npm pack --json` readable.
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function run(program, args) {
  const { status } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
