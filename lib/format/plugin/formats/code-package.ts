// Kodine and Downcity plugins are JavaScript packages. What they hook is known only by running them, so all that can
// be said here is which code is loaded.
import type { JsonNode } from "../../json/json-node.ts";
import type { HostSupport } from "../../model.ts";
import { quote } from "../../text.ts";
import { joinPath, normalizePath } from "../../tree/paths.ts";
import { dependsOn } from "../detect-format.ts";
import type { Reading } from "../reading.ts";
import { noParts, type FormatReader } from "./parts.ts";
import { isLoadable } from "../loadable.ts";

const EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx"];
const CONDITIONS = ["bun", "import", "node", "default", "require"];

export const KODINE = packageReader(["./server", "."], (manifest) => [
  { host: "kodine", ignores: [], requires: manifest.get("engines").get("kodine").text },
  ...(dependsOn(manifest, "@opencode-ai/plugin")
    ? [{ host: "opencode" as const, ignores: [], requires: manifest.get("engines").get("opencode").text }]
    : []),
]);

export const DOWNCITY = packageReader(["."], () => [{ host: "downcity", ignores: [], requires: null }]);

function packageReader(subpaths: string[], hostsOf: (manifest: JsonNode) => HostSupport[]): FormatReader {
  return {
    manifests: ["package.json"],
    // npm's keys are npm's business.
    check() {},
    read(reading) {
      const files = entryFiles(reading, subpaths);
      for (const file of files) reading.capabilities.push({ kind: "module", detail: file, file });
      return { ...noParts(), hosts: files.length > 0 ? hostsOf(reading.manifest) : [] };
    },
  };
}

function entryFiles(reading: Reading, subpaths: string[]): string[] {
  const { manifest, diagnostics } = reading;
  const exported = manifest.get("exports");
  const named = [...subpaths.map((subpath) => exported.get(subpath)), exported, manifest.get("main")].flatMap(
    targetOf,
  )[0];
  const path = named ? normalizePath(named.text ?? "") : "index";
  const stems = path === null ? [] : [path, joinPath(path, "index")];
  const file = stems
    .flatMap((stem) => ["", ...EXTENSIONS].map((extension) => stem + extension))
    .find((each) => reading.files.has(each));
  if (file) return [file];
  // A folder of loose files, as in .kodine/plugins.
  const loose = named ? [] : reading.children("").filter((each) => isLoadable(each) && reading.files.has(each));
  if (loose.length === 0) {
    const message = `The package's entry file ${quote(named?.text ?? "index.js")} is not in the plugin, so it cannot be loaded.`;
    const hint = 'Commit the built file, point "main" at the source, or list the package from npm.';
    diagnostics.warn("entry-missing", message, hint, (named ?? (manifest.exists ? manifest : reading.entry)).place);
  }
  return loose;
}

function targetOf(node: JsonNode): JsonNode[] {
  if (node.text !== null) return [node];
  if (Array.isArray(node.value)) return node.items().flatMap(targetOf);
  return node.entries().flatMap(([condition, target]) => (CONDITIONS.includes(condition) ? targetOf(target) : []));
}
