// An export's folder. Nothing in it is replaced that an earlier export did not write, and nothing at all until the new
// one is whole.
import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, isPlugportError, PlugportError } from "../../../format/errors.ts";
import { isFeedPluginName } from "../../../format/feed/names.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import { CLAUDE_MARKETPLACE } from "../../../format/marketplace/locations.ts";
import type { PluginFile } from "../../../format/tree/files.ts";
import { namesIn, readJson, writeFiles } from "../disk.ts";

export interface ExportFolder {
  path: string;
  /** Clients know the folder by it, so a new export keeps it. */
  earlierName: string | null;
  /** Returns the plugin's `source`. */
  add(name: string, files: PluginFile[]): string;
  finish(marketplaceFile: string): void;
}

const PLUGINS = "plugins";
const STAGING = ".plugport-export-";
const HINT = "Give a new or empty folder, or that of an earlier export.";

export async function writeExport<T>(path: string, fill: (folder: ExportFolder) => Promise<T>): Promise<T> {
  const isNew = !existsSync(path);
  let staging: string | undefined;
  try {
    const file = readJson(join(path, CLAUDE_MARKETPLACE));
    const earlier = exportedIn(path, file);
    mkdirSync(path, { recursive: true });
    const staged = (staging = mkdtempSync(join(path, STAGING)));
    const added: string[] = [];
    return await fill({
      path,
      earlierName: file.get("name").texts().find(isFeedPluginName) ?? null,
      add(name, files) {
        if (existsSync(join(path, PLUGINS, name)) && !earlier.includes(name)) throw notOurs(join(path, PLUGINS, name));
        writeFiles(join(staged, name), files);
        added.push(name);
        return `./${PLUGINS}/${name}`;
      },
      finish(marketplaceFile) {
        for (const folder of [PLUGINS, dirname(CLAUDE_MARKETPLACE)]) mkdirSync(join(path, folder), { recursive: true });
        for (const name of earlier) rmSync(join(path, PLUGINS, name), { recursive: true, force: true });
        // The list goes first, so that after a crash the next export knows every folder as its own.
        writeFileSync(join(staged, ".list"), marketplaceFile);
        renameSync(join(staged, ".list"), join(path, CLAUDE_MARKETPLACE));
        for (const name of added) renameSync(join(staged, name), join(path, PLUGINS, name));
      },
    });
  } catch (error) {
    const code = errorCode(error);
    if (isPlugportError(error) || !code?.startsWith("E")) throw error;
    throw new PlugportError("export-failed", `${path} cannot be written (${code}).`, HINT);
  } finally {
    if (staging) rmSync(staging, { recursive: true, force: true });
    if (staging && isNew && namesIn(path).length === 0) rmdirSync(path);
  }
}

/** The plugins of an earlier export. Any other content is refused, except a repository's own. */
function exportedIn(path: string, file: JsonNode): string[] {
  const isOwn = file.get("metadata").get("plugport").get("export").value === true;
  if (!isOwn && namesIn(path).some((name) => name !== ".git" && name !== ".DS_Store" && !name.startsWith(STAGING)))
    throw notOurs(path);
  // A cloned export could lead anywhere through a link.
  for (const folder of [PLUGINS, dirname(CLAUDE_MARKETPLACE)].map((name) => join(path, name)))
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) throw notOurs(folder);
  const entries = file.get("plugins").items();
  if (entries.some((entry) => !entry.get("metadata").get("plugport").exists)) throw notOurs(file.file, "entries");
  return entries.flatMap((entry) => entry.get("name").texts()).filter(isFeedPluginName);
}

function notOurs(path: string, what = "files"): PlugportError {
  return new PlugportError(
    "export-in-the-way",
    `${path} holds ${what} that no export wrote, so nothing was changed.`,
    HINT,
  );
}
