#!/usr/bin/env node
// Compiling the commands takes longer than most of them run, so the build leaves their bytecode beside them.
// On another Node than the build's there is none, and they are compiled as usual.
import { bytecodeName, COMMANDS, compileCommands } from "./bytecode.ts";

const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");

const [file, bytecode] = [`${import.meta.dirname}/${COMMANDS}`, `${import.meta.dirname}/${bytecodeName()}`];
const script = compileCommands(
  readFileSync(file, "utf8"),
  file,
  existsSync(bytecode) ? readFileSync(bytecode) : undefined,
);
script.runInThisContext()(createRequire(file), file, import.meta.dirname);
