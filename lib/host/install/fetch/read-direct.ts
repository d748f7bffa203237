import { formatPlace } from "../../../format/diagnostics.ts";
import { PlugportError } from "../../../format/errors.ts";
import { MARKETPLACE_FILES, ENTRY_FILE } from "../../../format/marketplace/locations.ts";
import type { Format } from "../../../format/model.ts";
import { MANIFEST_FILES } from "../../../format/plugin/fields.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { joinPath } from "../../../format/tree/paths.ts";
import { locate, type Tree } from "../../../format/tree/tree.ts";
import { looksLikePlugin, readLonePlugin } from "../../../format/validate/read-lone-plugin.ts";
import { versionCandidates } from "../../../format/version.ts";
import type { Loaded } from "../store/loaded.ts";

export interface DirectPlace {
  tree: Tree;
  folder: string;
  /** A manifest to read with none of the files beside it. */
  file?: string;
  /** The source, for messages. */
  shown: string;
  /** Its name if it has no manifest. */
  name: string;
  packageVersion?: string | null;
  /** Where that is known, whatever its files show. */
  format?: Format;
}

/** Reads the one plugin that a direct source holds, or says why there is none. */
export async function readDirect({ tree, folder, file, shown, name, ...known }: DirectPlace): Promise<Loaded> {
  if (file === undefined) await requirePlugin(tree, folder, shown);
  const kind = file === undefined ? "folder" : "lone-manifest";
  const fallback =
    name
      .replaceAll(/[^\w.-]+/g, "-")
      .replace(/^[_.-]+/, "")
      .slice(0, 128) || "plugin";
  const result = await readLonePlugin(tree, folder, { kind, file: file ?? null, folder: fallback }, known);
  if (result.status === "ok") return { plugin: result.plugin, files: result.files, warnings: result.diagnostics };
  const fault = result.diagnostics.find(({ severity }) => severity === "error");
  const place = fault?.line ? ` (${formatPlace(fault)})` : "";
  throw new PlugportError(
    fault?.code ?? "invalid-plugin",
    `${shown} cannot be installed: ${fault?.message}${place}`,
    fault?.hint ?? "",
  );
}

/** With no registry to assign it, a version is told apart from the content that this scope last had under it. */
export function directVersion(
  { declaredVersion, release }: Pick<Plugin, "declaredVersion" | "release">,
  earlier: LockedPlugin | null,
): string {
  const [first = "", second = ""] = versionCandidates(declaredVersion, release);
  if (earlier?.release === release) return [first, second].includes(earlier.version) ? earlier.version : first;
  return declaredVersion !== null && earlier?.declaredVersion === declaredVersion ? second : first;
}

export async function holdsAny(tree: Tree, folder: string, paths: string[]): Promise<boolean> {
  for (const path of paths) if ((await locate(tree, joinPath(folder, path))).kind !== "missing") return true;
  return false;
}

async function requirePlugin(tree: Tree, folder: string, shown: string): Promise<void> {
  if (await holdsAny(tree, folder, MANIFEST_FILES)) return;
  const isPlugin = await looksLikePlugin(tree, folder);
  // Other products keep a marketplace.json in their root too.
  if (
    await holdsAny(
      tree,
      folder,
      MARKETPLACE_FILES.filter((path) => !isPlugin || path !== ENTRY_FILE),
    )
  ) {
    throw new PlugportError(
      "not-a-plugin",
      `${shown} is a marketplace, not a plugin.`,
      "Name one plugin's folder, as ./plugins/NAME or git-subdir+URL@REF:plugins/NAME, or list it with `plugport marketplace add`.",
    );
  }
  if (isPlugin || (await holdsAny(tree, folder, ["package.json", "output-styles", ".lsp.json"]))) return;
  throw new PlugportError(
    "not-a-plugin",
    `${shown} holds no plugin: it has no manifest, skills, commands, agents, hooks or servers.`,
    "Name the plugin's own folder, or start one with `plugport init plugin`.",
  );
}
