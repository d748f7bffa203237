import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { folderOf } from "../lib/testing/repository.ts";
import { removeScratch } from "../lib/testing/scratch.ts";

/** From `npm pack`'s tarball or, with E2E_INSTALL_FROM=git, from this repository's last commit. */
export default function installPackage() {
  const cwd = folderOf({ "package.json": { name: "consumer", private: true, type: "module" } });
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_(local_)?prefix|package_)/.test(name)),
  );
  const npm = (folder: string, ...args: string[]) =>
    execFileSync("npm", args, { cwd: folder, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  const source =
    process.env.E2E_INSTALL_FROM === "git"
      ? `git+${pathToFileURL(process.cwd()).href}`
      : join(cwd, npm(process.cwd(), "pack", "--silent", "--pack-destination", cwd).trim());
  npm(cwd, "install", source);
  process.env.E2E_CONSUMER = cwd;

  const small = folderOf({ "package.json": { name: "consumer", private: true, type: "module" } });
  npm(small, "install", "--offline", npm(process.cwd(), "run", "--silent", "pack:cli", "--", small).trim());
  process.env.E2E_SMALL_CONSUMER = small;
  return removeScratch;
}
