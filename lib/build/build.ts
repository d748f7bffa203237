import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { bundle } from "./bundle.ts";
import { compileValidators } from "./compile-validators.ts";
import { emitTypes } from "./emit-types.ts";

function run(tool: string, ...args: string[]): void {
  execFileSync(`node_modules/.bin/${tool}`, args, {
    stdio: "inherit",
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
  });
}

rmSync("dist", { recursive: true, force: true });
compileValidators();
await bundle();
emitTypes();
// Turbopack reaches better-sqlite3 through a link, which `npm pack` would drop.
run("next", "build", "--webpack");
