import { posix } from "node:path";
import type { JsonNode } from "../json/json-node.ts";
import { decodeText, quote } from "../text.ts";
import type { PluginFile } from "../tree/files.ts";
import { splitPath } from "../tree/paths.ts";
import type { Reading } from "./reading.ts";

/** A path from the plugin's root, or a relative one, which may as well be the project's. */
const PATH = /(?:(\$\{?\w{0,20}PLUGIN_ROOT(?::-[^{}]{0,50})?\}{0,2}["']?)|(?<![^\s"'])\.)\/([^\s"'`;|&()<>,:]+)/g;
const STARTS = /(?:^|[;&|(]\s?)\s?["']?$/;
const INTERPRETS = /(?:^|[\s;&|(])(?:(?:ba|z)?sh|node|bun|python3?|ruby|perl|source)(?: -\w+)? ["']?$/;
const TESTS_FOR = /-[efxrs] ["']?$/;
const WRITES_TO = /(?:>|\b(?:touch|tee|mkdir|rm)(?: -\w+)?) ?["']?$/;
/** Patterns, variables, and what is installed or built after the plugin arrives. */
const UNKNOWABLE = /[*?${[\\]|(^|\/)(node_modules|\.?venv)(\/|$)/;
const LOOK_BACK = 40;

/** Warns when a hook, server or monitor would fail to start a file of the plugin's own. */
export function checkScripts(reading: Reading, declaration: JsonNode, what: string): void {
  const [command, args] = [declaration.get("command"), declaration.get("args").items()];
  for (const [at, node] of [command, declaration.get("bash"), ...args].entries()) {
    // An argument is read as if it followed its program, or else some other word.
    const lead = at < 2 ? "" : `${at === 2 ? (command.text ?? "x").slice(-LOOK_BACK) : "x"} `;
    const warn = (code: string, fault: string, hint: string): void =>
      reading.diagnostics.warn(code, `The ${what} ${fault}.`, hint, node.place);
    for (const { path, isProgram } of scriptsIn(lead + (node.text ?? ""), lead.length)) {
      const file = reading.files.get(path);
      const fault = file && isProgram ? whyItCannotStart(file) : null;
      if (fault) warn("script-not-executable", `starts ${quote(path)}, which ${fault[0]}`, fault[1]);
      if (file ?? isThere(reading, path)) continue;
      warn(
        "script-missing",
        `names ${quote(path)}, which is not in the plugin`,
        reading.missingPathHint(path, "Commit the file, or correct the path."),
      );
    }
  }
}

/** The files that a command needs to find. `isProgram` marks one that is started as it is. */
function scriptsIn(command: string, from: number): { path: string; isProgram: boolean }[] {
  const optional = new Set<string>();
  return Array.from(command.matchAll(PATH)).flatMap(({ 1: root, 2: written = "", index }) => {
    const before = `${index > LOOK_BACK ? "…" : ""}${command.slice(Math.max(0, index - LOOK_BACK), index)}`;
    const path = posix.normalize(written).replace(/\/$/, "");
    if (TESTS_FOR.test(before) || WRITES_TO.test(before)) optional.add(path);
    const [isProgram, hasExtension] = [STARTS.test(before), /\.\w+$/.test(path)];
    const isRun = isProgram || INTERPRETS.test(before);
    const isNeeded = root ? isRun || hasExtension : isRun && hasExtension && index < LOOK_BACK / 2;
    return index >= from && isNeeded && !optional.has(path) && !UNKNOWABLE.test(path) ? [{ path, isProgram }] : [];
  });
}

function whyItCannotStart({ path, executable, bytes }: PluginFile): [fault: string, hint: string] | null {
  if (/\.(cmd|bat|ps1|exe)$/i.test(path)) return null;
  if (!executable) return ["is not executable", "Run `chmod +x` on it, and commit that."];
  return /^#![^\n]*\r\n/.test(decodeText(bytes.subarray(0, 200))) ? ["has CRLF line ends", "Save it with LF."] : null;
}

/** As a folder, or as the start of a name that has a space in it. */
function isThere(reading: Reading, path: string): boolean {
  if (reading.children(path).length > 0 || reading.files.has(`${path}.js`)) return true;
  return reading.children(splitPath(path)[0]).some((each) => each.startsWith(`${path} `));
}
