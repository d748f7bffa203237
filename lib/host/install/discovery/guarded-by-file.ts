import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { guardedByText, type Guarded } from "../../../format/plugin/guarded.ts";
import { isFolder } from "../disk.ts";
import { readUserFile } from "./user-files.ts";

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]*?)(?:\.[cm]?[jt]s)?["']/g;
const COMMENT = /^[ \t]*(\/\/|\/?\*).*/gm;
const ENDINGS = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", "/index.ts", "/index.js", ""];
const MOST_FILES = 200;

/** By its text and that of the files that it imports. What cannot be read, or holds nothing, may have been anything. */
export function guardedByFile(first: string): Guarded[] {
  const paths = new Set([first]);
  const guarded: Guarded[] = [];
  try {
    for (const path of paths) {
      const text = readUserFile(path)?.toString() ?? "";
      if (text.trim() === "" || paths.size > MOST_FILES) return ["tools"];
      guarded.push(...guardedByText(text));
      for (const [, stem = ""] of text.replaceAll(COMMENT, "").matchAll(RELATIVE_IMPORT)) {
        const found = ENDINGS.map((ending) => resolve(dirname(path), stem + ending)).find(
          (each) => existsSync(each) && !isFolder(each),
        );
        if (found) paths.add(found);
      }
    }
  } catch {
    return ["tools"];
  }
  return guarded;
}
