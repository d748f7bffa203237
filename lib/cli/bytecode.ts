import type { Script } from "node:vm";

export const COMMANDS = "commands.cjs";

export function bytecodeName(): string {
  return `commands-${process.version}-${process.platform}-${process.arch}.bin`;
}

/** As a function of `require`, `__filename` and `__dirname`. */
export function compileCommands(source: string, filename: string, cachedData?: Buffer): Script {
  const { Script } = process.getBuiltinModule("node:vm");
  return new Script(`(function (require, __filename, __dirname) {${source}\n})`, { filename, cachedData });
}
