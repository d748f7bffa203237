// Writes the public declarations, with a copy of the libraries' own that they refer to: the package bundles those
// libraries, so a user's compiler could not find them.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import packageJson from "../../package.json" with { type: "json" };

const [ALL, TYPES] = ["dist/all-types", "dist/types"];
const LIBRARIES: Record<string, { folder: string; entry: string }> = {
  zod: { folder: "zod", entry: "index.cjs" },
  hono: { folder: "hono", entry: "dist/types/index.js" },
  "@opencode-ai/sdk/client": { folder: "@opencode-ai/sdk", entry: "dist/client.js" },
};

export function emitTypes(): void {
  const tsc = (...args: string[]): string =>
    execFileSync("node_modules/.bin/tsc", args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  tsc("--project", "lib/build/tsconfig.types.json", "--outDir", ALL);
  const entries = Object.values(packageJson.exports).flatMap((each) =>
    typeof each === "string" ? [] : each.types.replace(TYPES, ALL),
  );
  const reached = tsc("--ignoreConfig", "--listFilesOnly", "--module", "preserve", "--types", "", ...entries)
    .trim()
    .split("\n");

  for (const file of reached.filter((path) => path.startsWith(resolve(ALL)))) {
    const target = join(TYPES, relative(ALL, file));
    const vendored = (written: string, name: string): string => {
      const library = LIBRARIES[name];
      return library
        ? `from "${relative(dirname(target), join(TYPES, "vendor", library.folder, library.entry))}"`
        : written;
    };
    cpSync(file, target);
    writeFileSync(target, readFileSync(target, "utf8").replaceAll(/from "([^"]+)"/g, vendored));
  }
  for (const { folder } of Object.values(LIBRARIES)) {
    const root = resolve("node_modules", folder);
    // The second says that Hono's are CommonJS.
    const notes = ["LICENSE", "dist/types/package.json"]
      .map((name) => join(root, name))
      .filter((path) => existsSync(path));
    for (const file of [...reached.filter((path) => path.startsWith(`${root}/`)), ...notes])
      cpSync(file, join(TYPES, "vendor", folder, relative(root, file)));
  }
  rmSync(ALL, { recursive: true });
}
