// Packs the command line and the host with no server, and so with no dependencies. It prints the tarball's path.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import packageJson from "../../package.json" with { type: "json" };
import { bundle } from "./bundle.ts";

const destination = resolve(process.argv[2] ?? ".");
const folder = mkdtempSync(join(tmpdir(), "plugport-cli-"));
try {
  const { version, license, type, engines, os, bin, exports } = packageJson;
  const description = "Installs and runs coding-agent plugins: Plugport's command line and host library";
  const manifest = { name: "plugport-cli", version, description, license, type, engines, os, bin, exports };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  await bundle(join(folder, "dist"), false);
  for (const path of ["dist/types", "public/schemas", "docs", "LICENSE"])
    cpSync(path, join(folder, path), { recursive: true, filter: (file) => !file.endsWith(".png") });
  const name = execFileSync("npm", ["pack", folder, "--silent", "--pack-destination", destination], {
    encoding: "utf8",
  });
  console.log(join(destination, name.trim()));
} finally {
  rmSync(folder, { recursive: true });
}
