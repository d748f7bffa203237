import { releaseHash, sha256 } from "../digest.ts";
import type { JsonNode } from "../json/json-node.ts";
import type { Diagnostic } from "../model.ts";
import { peek } from "../plugin/detect-format.ts";
import { READERS } from "../plugin/formats/readers.ts";
import type { ReadPlugin } from "../plugin/read-folder.ts";
import { decodeText, quote } from "../text.ts";
import type { PluginFile } from "../tree/files.ts";
import { joinPath } from "../tree/paths.ts";

const FILES_NAMED = 3;

/** An error if the plugin's content differs from what it was, under the version that it had then. */
export function checkVersionMoved(
  now: ReadPlugin,
  before: ReadPlugin,
  { ref, entry, crlfOnlyHere }: { ref: string; entry: JsonNode | null; crlfOnlyHere: Set<string> },
): Diagnostic[] {
  const { name, declaredVersion, release, format } = now.plugin;
  if (
    declaredVersion === null ||
    declaredVersion !== before.plugin.declaredVersion ||
    release === before.plugin.release
  )
    return [];
  const changed = [...new Set([...now.files.keys(), ...before.files.keys()])]
    .filter(
      (path) => !isSame(now.files.get(path), before.files.get(path), crlfOnlyHere.has(joinPath(now.folder, path))),
    )
    .toSorted();
  const identityOf = ({ plugin }: ReadPlugin): string => releaseHash({ ...plugin, digest: "" });
  const what = [...(identityOf(now) === identityOf(before) ? [] : ["its entry"]), ...changed.map(quote)];
  if (what.length === 0) return [];

  const manifest = READERS[format].manifests.find((path) => now.files.has(path)) ?? "";
  const own = peek(now.files, manifest).get("version");
  const more = what.length > FILES_NAMED ? ` and ${what.length - FILES_NAMED} more` : "";
  return [
    {
      severity: "error",
      code: "version-not-raised",
      message: `${name} is still ${declaredVersion}, but has changed since ${ref}: ${what.slice(0, FILES_NAMED).join(", ")}${more}.`,
      hint: "Raise the version, or hosts that have it will never get the change.",
      ...(own.exists ? { ...own.place, file: joinPath(now.folder, manifest) } : entry?.get("version").place),
    },
  ];
}

/** A checkout's line ends, and the files behind Git LFS pointers, are no change. */
function isSame(working: PluginFile | undefined, committed: PluginFile | undefined, isConverted: boolean): boolean {
  if (!working || !committed || working.executable !== committed.executable) return false;
  if (working.hash === committed.hash) return true;
  if (isConverted)
    return (
      sha256(Buffer.from(Buffer.from(working.bytes).toString("latin1").replaceAll("\r\n", "\n"), "latin1")) ===
      committed.hash
    );
  return decodeText(committed.bytes.subarray(0, 200)).includes(`\noid sha256:${working.hash}\n`);
}
