// Compiling the bundle takes longer than most commands run, so the build leaves its bytecode beside it.
// On another Node than the build's there is none, and it is compiled as usual.
import type { Script } from "node:vm";

export const BUNDLE = "plugport.cjs";

/** Bytecode takes time to load too, so the library has its own, without the commands'. */
export type Use = "cli" | "library";

export function bytecodeOf(folder: string, use: Use): string {
  return `${folder}/${use}-${process.version}-${process.platform}-${process.arch}.bin`;
}

const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");

export function compileBundle(folder: string, use: Use): Script {
  const { Script } = process.getBuiltinModule("node:vm");
  const [filename, bytecode] = [`${folder}/${BUNDLE}`, bytecodeOf(folder, use)];
  return new Script(readFileSync(filename, "utf8"), {
    filename,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
}

export function runBundle(folder: string, script: Script): typeof import("./entries.ts") {
  const filename = `${folder}/${BUNDLE}`;
  const { createRequire } = process.getBuiltinModule("node:module");
  return script.runInThisContext()(createRequire(filename), filename, folder, {});
}
