import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseSource } from "../format/source.ts";
import { expandHome } from "../sources/home.ts";

/** Makes a folder absolute, since the registry does not know where we are. `a/b` is a folder if there is one. */
export function typedSource(typed: string): string {
  const text = expandHome(typed.trim());
  const source = text.startsWith(".") || existsSync(text) ? resolve(text) : text;
  parseSource(source);
  return source;
}
