import { PlugportError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { gitSource, isOnDisk, parseSource, type GitSource } from "../source.ts";
import { didYouMean } from "../suggest.ts";
import { decodeText, quote } from "../text.ts";
import { joinPath, normalizePath, splitPath } from "../tree/paths.ts";
import { locate, type NotLocated, type Tree } from "../tree/tree.ts";

const HINT = 'Give the path of a committed folder from the marketplace\'s root, such as "./plugins/NAME".';
const MOST_NEIGHBOURS = 1000;

/** The folder that a relative source names, or the commit of the submodule that it leads into. */
export async function findFolder(
  tree: Tree,
  source: string,
  { bases, repositoryUrl }: { bases: string[]; repositoryUrl?: string },
): Promise<string | GitSource> {
  const first = normalizePath(source, bases[0]);
  let outside = first === null;
  for (const base of bases) {
    const path = source === "" ? null : normalizePath(source, base);
    if (path === null) continue;
    const found = await locate(tree, path);
    if (found.kind === "folder") return found.path;
    if (found.kind === "submodule") return submoduleSource(tree, found, repositoryUrl);
    outside ||= found.kind === "outside";
  }
  if (outside) {
    const meant = source.replace(/^(\.\.[\\/]|\/)+/, "./");
    const inside = normalizePath(meant, bases[0]);
    const isMeant = first === null && inside !== null && (await locate(tree, inside)).kind === "folder";
    const hint = isMeant ? `Paths start at the marketplace's root. Did you mean ${quote(meant)}?` : HINT;
    throw new PlugportError("source-outside", `The source ${quote(source)} leaves the repository.`, hint);
  }
  const message = `The source ${quote(source)} is not a folder in the repository.`;
  throw new PlugportError("source-missing", message, await missingFolderHint(tree, first ?? "", HINT));
}

export async function missingFolderHint(tree: Tree, path: string, otherwise: string): Promise<string> {
  const [parent, name] = splitPath(path);
  const found = await locate(tree, parent);
  const entries = found.kind === "folder" ? await tree.list(found.path) : new Map();
  if (entries.has(name) || entries.size > MOST_NEIGHBOURS) return otherwise;
  return didYouMean(name, entries.keys(), otherwise);
}

async function submoduleSource(tree: Tree, { path, within }: NotLocated, repositoryUrl?: string): Promise<GitSource> {
  const file = await locate(tree, ".gitmodules");
  const text = file.kind === "file" && file.size <= LIMITS.manifestBytes ? decodeText(await tree.read(file.path)) : "";
  const setting = (section: string, key: string): string | undefined =>
    new RegExp(String.raw`^[ \t]*${key}[ \t]*=[ \t]*"?([^"\r\n]*)`, "im").exec(section)?.[1]?.trim();
  const written = setting(text.split(/^[ \t]*\[/m).find((section) => setting(section, "path") === path) ?? "", "url");
  const url = written?.startsWith(".") ? URL.parse(written, `${repositoryUrl}/`)?.href : written;
  const source = url && within?.commit ? parseSource(url) : null;
  if (source?.kind === "git" && !isOnDisk(source))
    return gitSource({
      url: source.url,
      ref: within?.commit ?? null,
      folder: joinPath(source.folder, within?.path ?? ""),
    });
  throw new PlugportError(
    "source-in-submodule",
    `The source is in the git submodule ${quote(path)}, and .gitmodules gives no address that it can be fetched from.`,
    "Give the submodule's whole https address there, or copy the plugin's files into this repository.",
  );
}
