import { posix } from "node:path";
import { PlugportError } from "../errors.ts";
import { enforceLimit } from "../limits.ts";
import { quote } from "../text.ts";

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

export function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** A path as someone typed it, made relative to the root ("" for the root itself). Null if it leaves the root. */
export function normalizePath(typed: string, from = ""): string | null {
  const slashed = typed.trim().replaceAll("\\", "/");
  if (slashed.startsWith("/")) return null;
  const path = posix.join(from, slashed).replace(/\/$/, "");
  if (path === ".." || path.startsWith("../")) return null;
  return path === "." ? "" : path;
}

/** The same for two paths that macOS takes for one. */
export function pathKey(path: string): string {
  return (/[^ -~]/.test(path) ? path.normalize("NFC") : path).toLowerCase();
}

const LONGEST_NAME = 255;

/**
 * Admits a plugin's files one by one, before their bytes are read. What passes is within the limits, and can be
 * written under one folder on Linux and macOS without escaping it or overwriting another file.
 */
export function createAdmission(): (path: string, size: number) => void {
  const claimed = new Map<string, { path: string; isFile: boolean }>();
  let files = 0;
  let bytes = 0;
  return (path, size) => {
    enforceLimit("pluginFiles", ++files, "The plugin");
    enforceLimit("fileBytes", size, quote(path));
    enforceLimit("pluginBytes", (bytes += size), "The plugin");
    const names = path.split("/");
    enforceLimit("nesting", names.length, quote(path));
    let prefix = "";
    for (const name of names) {
      const fault = nameFault(name);
      if (fault) throw unsafePath(path, fault);
      prefix = joinPath(prefix, name);
      const key = pathKey(prefix);
      const isFile = prefix === path;
      const rival = claimed.get(key);
      if (rival && (isFile || rival.isFile || rival.path !== prefix))
        throw unsafePath(path, `collides with ${quote(rival.path)}`);
      claimed.set(key, { path: prefix, isFile });
    }
  };
}

function nameFault(name: string): string | null {
  if (name === "" || name === "." || name === "..") return "is not a plain relative path";
  if (/[\p{Cc}\ufffd]/u.test(name)) return "holds a control character, or is not UTF-8";
  if (name.replace(/\p{Cf}/gu, "").toLowerCase() === ".git") return "would be read by git as its own data";
  return Buffer.byteLength(name) > LONGEST_NAME ? `has a name longer than ${LONGEST_NAME} bytes` : null;
}

export function unsafePath(path: string, fault: string): PlugportError {
  return new PlugportError("unsafe-path", `The path ${quote(path)} ${fault}.`, "Rename or remove it.");
}
