import { posix } from "node:path";
import type { JsonNode } from "../json/json-node.ts";
import { quote } from "../text.ts";
import { splitPath } from "../tree/paths.ts";
import type { Reading } from "./reading.ts";

const PATH = String.raw`([^\s"'\x60;|&()<>,:]+)`;
const IN_PLUGIN = new RegExp(String.raw`\$\{?\w*PLUGIN_ROOT\}?["']?/${PATH}`, "g");
/** A relative path counts only where it is what runs. Elsewhere it may well be the project's file. */
const RUN_BY_PATH = new RegExp(String.raw`^(?:(?:ba|z)?sh|node|python3?)? *["']?\./${PATH}`, "g");
/** Patterns, variables, and what is installed or built after the plugin arrives. */
const UNKNOWABLE = /[*?${[\\]|(^|\/)(node_modules|\.?venv)(\/|$)/;
const FILE_NAME = /\.\w+$/;

/** The paths in the plugin that a command names. `isProgram` marks one that is started as it is. */
function scriptsIn(command: string): { path: string; isProgram: boolean }[] {
  return [IN_PLUGIN, RUN_BY_PATH]
    .flatMap((pattern) => [...command.matchAll(pattern)])
    .map(({ 1: path = "", index }) => ({ path, isProgram: index <= 1 && /^["']?[$.]/.test(command) }))
    .filter(({ path }) => !UNKNOWABLE.test(path))
    .map((script) => ({ ...script, path: posix.normalize(script.path).replace(/\/$/, "") }));
}

/** Warns when a hook, server or monitor would fail to start a file of the plugin's own. */
export function checkScripts(reading: Reading, declaration: JsonNode, what: string): void {
  const args = declaration.get("args").items();
  for (const node of [declaration.get("command"), declaration.get("bash"), ...args]) {
    const isArgument = node.path.at(-2) === "args";
    for (const { path, isProgram } of isArgument && node.text?.startsWith(".") ? [] : scriptsIn(node.text ?? "")) {
      const file = reading.files.get(path);
      const starts = isProgram && !isArgument;
      if (file && starts && !file.executable && !/\.(cmd|bat|ps1|exe)$/i.test(path)) {
        const message = `The ${what} starts ${quote(path)}, which is not executable.`;
        reading.diagnostics.warn(
          "script-not-executable",
          message,
          "Run `chmod +x` on it, and commit that.",
          node.place,
        );
      }
      if (file || (!starts && !FILE_NAME.test(path)) || isThere(reading, path)) continue;
      const hint = reading.missingPathHint(path, "Commit the file, or correct the path.");
      reading.diagnostics.warn(
        "script-missing",
        `The ${what} names ${quote(path)}, which is not in the plugin.`,
        hint,
        node.place,
      );
    }
  }
}

/** As a folder, or as the start of a name that has a space in it. */
function isThere(reading: Reading, path: string): boolean {
  return (
    reading.children(path).length > 0 ||
    reading.children(splitPath(path)[0]).some((each) => each.startsWith(`${path} `))
  );
}
