import type { Capability } from "../model.ts";
import { remembered } from "../remembered.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { checkScripts } from "./check-scripts.ts";
import { commandLine } from "./command-line.ts";
import type { Reading } from "./reading.ts";
import { appCapabilities } from "./servers.ts";

const SCRIPT = /\.(sh|bash|zsh|fish|ps1|bat|cmd|py|pyc|rb|pl|php|lua|[cm]?js|[cm]?ts|wasm|jar)$/i;
const DOCUMENT = /\.(md|txt|json|ya?ml|png|jpe?g|gif|svg)$/i;

/** What a plugin declares besides its hooks, servers and prompts. */
export function otherCapabilities(reading: Reading): Capability[] {
  return [...monitors(reading), ...settings(reading), ...modules(reading), ...appCapabilities(reading)];
}

export const runnableFiles = remembered((files: PluginFiles) => [...files.values()].flatMap(runnable));

function runnable({ path, executable, bytes }: PluginFile): Capability[] {
  const hasShebang = bytes[0] === 0x23 && bytes[1] === 0x21;
  const isScript = SCRIPT.test(path) || hasShebang || (executable && !DOCUMENT.test(path));
  if (/^bin\/[^/]+$/i.test(path) && (executable || isScript)) return [{ kind: "bin", detail: path, file: path }];
  return isScript ? [{ kind: "script", detail: path, file: path }] : [];
}

function monitors(reading: Reading): Capability[] {
  const declared = [
    ...reading.declared("monitors"),
    ...reading.declared("experimental").flatMap((node) => node.get("monitors").items()),
  ];
  return reading
    .configurations("monitors", ["monitors/monitors.json"], declared)
    .flatMap((node) => (node.get("monitors").exists ? node.get("monitors") : node).items())
    .map((monitor) => {
      checkScripts(reading, monitor, "monitor");
      const [detail, label, file] = [commandLine(monitor), monitor.get("name").text, monitor.file];
      return detail
        ? { kind: "monitor", detail, file, ...(label && { label }) }
        : { kind: "unreadable", detail: "A monitor has no command.", file };
    });
}

function settings(reading: Reading): Capability[] {
  return reading.configurations("settings", ["settings.json"], reading.declared("settings")).flatMap((node) => {
    const { file } = node;
    const rules = node
      .get("permissions")
      .entries()
      .flatMap(([action, list]) =>
        list.texts().map((rule): Capability => ({ kind: "permission", detail: `${action}: ${rule}`, file })),
      );
    const commands = node.entries().flatMap(([label, setting]): Capability[] => {
      const detail = commandLine(setting);
      return detail ? [{ kind: "monitor", detail, file, label }] : [];
    });
    return [...rules, ...commands];
  });
}

/** Code in these folders is loaded by the host, wherever the manifest puts them. */
function modules(reading: Reading): Capability[] {
  const extensions = reading.declared("extensions").filter(({ text }) => text);
  const declared = [...reading.declared("workflows"), ...extensions].flatMap((node) => reading.resolve(node) ?? []);
  const folders = [...reading.layout.modules, ...declared].filter(
    (path) => reading.file(path) ?? reading.children(path)[0],
  );
  if (folders.length === 0) return [];
  return runnableFiles(reading.files)
    .filter(({ file }) => folders.some((folder) => folder === "" || `${file}/`.startsWith(`${folder}/`)))
    .map((script) => ({ ...script, kind: "module" }));
}
