import { attempt } from "../attempt.ts";
import { Diagnostics } from "../diagnostics.ts";
import { isPlugportError, PlugportError } from "../errors.ts";
import { isName, NAME_HINT } from "../identity.ts";
import { validateEntry } from "../json/validators.js";
import { enforceLimit } from "../limits.ts";
import type { Diagnostic } from "../model.ts";
import { checkFields } from "../plugin/check-fields.ts";
import { readFolder, type FolderOutcome } from "../plugin/read-folder.ts";
import { formatSource, type RemoteSource, type Source } from "../source.ts";
import { quote, truncate } from "../text.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { exactVersion } from "../version.ts";
import { readEntrySource, warnOfForm } from "./entry-source.ts";
import { findFolder, missingFolderHint } from "./find-folder.ts";
import { CLAUDE_MARKETPLACE } from "./locations.ts";
import type { Entry } from "./read-marketplace.ts";

type Outcome = FolderOutcome | { status: "remote"; source: RemoteSource };

export type EntryResult<Of = Outcome> = Of & { name: string; diagnostics: Diagnostic[] };

/** Reads the plugin that an entry lists, or says where it is. A fault in the entry or its files is reported, never thrown. */
export function readEntry(tree: Tree, entry: Entry, repositoryUrl?: string): Promise<EntryResult> {
  return reporting(entry, async (diagnostics): Promise<Outcome> => {
    const name = checkEntry(entry, diagnostics);
    const place = name === null ? null : await locateEntry(tree, entry, { diagnostics, repositoryUrl });
    if (name === null || place === null) return { status: name === null ? "invalid" : "unsupported" };
    if (entry.file.endsWith(CLAUDE_MARKETPLACE))
      warnOfForm(entry.node.get("source"), entry.bases, typeof place === "string" ? place : null, diagnostics);
    for (const twin of entry.twins) await compareTwin(tree, entry, twin, place, diagnostics);
    if (typeof place !== "string") return { status: "remote", source: place };
    return readFolder(tree, { name, folder: place, entry: entry.node, diagnostics });
  });
}

/** Goes on from `readEntry`, once the pinned source that the entry points to has arrived. */
export function readRemoteEntry(
  entry: Pick<Entry, "name" | "node">,
  { source, folder }: { source: Source; folder: string },
  openTree: () => Promise<Tree>,
): Promise<EntryResult<FolderOutcome>> {
  return reporting(entry, async (diagnostics) => {
    const tree = await openTree();
    const packageVersion = source.kind === "npm" ? source.ref : null;
    return readFolder(tree, {
      name: entry.name ?? "",
      folder: await requireFolder(tree, source, folder),
      entry: entry.node,
      packageVersion,
      diagnostics,
    });
  });
}

/** Where the folder that a fetched source names really is. */
export async function requireFolder(tree: Tree, source: Source, folder: string): Promise<string> {
  const found = await locate(tree, folder);
  if (found.kind !== "folder") {
    const where = formatSource(source.kind === "git" ? { ...source, folder: "" } : source);
    const fault = found.kind === "submodule" ? `is in the git submodule ${quote(found.path)} of` : "is not a folder in";
    const hint = await missingFolderHint(tree, folder, "Name the folder that holds the plugin.");
    throw new PlugportError("source-missing", `${quote(folder)} ${fault} ${where}.`, hint);
  }
  return found.path;
}

/** A folder in the tree, a place elsewhere, or null for a source that is not supported. */
export async function locateEntry(
  tree: Tree,
  { node, bases }: Entry,
  { diagnostics = new Diagnostics(), repositoryUrl }: { diagnostics?: Diagnostics; repositoryUrl?: string } = {},
): Promise<string | RemoteSource | null> {
  const source = readEntrySource(node.get("source"), diagnostics);
  if (source.kind === "unsupported") return null;
  return source.kind === "relative" ? findFolder(tree, source.path, { bases, repositoryUrl }) : source;
}

async function reporting<Of>(
  entry: Pick<Entry, "name" | "node">,
  read: (diagnostics: Diagnostics) => Promise<Of>,
): Promise<EntryResult<Of | { status: "invalid" }>> {
  const diagnostics = new Diagnostics();
  const name = truncate(entry.name ?? `(entry ${Number(entry.node.path.at(-1)) + 1})`, 200);
  try {
    return { ...(await read(diagnostics)), name, diagnostics: diagnostics.list };
  } catch (error) {
    diagnostics.caught("error", error, entry.node.get("source").place);
    return { status: "invalid", name, diagnostics: diagnostics.list };
  }
}

/** The entry's name, or null if it has an error. */
function checkEntry({ name, node }: Entry, diagnostics: Diagnostics): string | null {
  enforceLimit("manifestBytes", Buffer.byteLength(JSON.stringify(node.value)), "The entry");
  checkFields(validateEntry, node, diagnostics, ["name", "source"]);
  if (name === null ? !diagnostics.failed : !isName(name))
    diagnostics.error(
      "invalid-name",
      `${quote(name ?? "")} cannot be a plugin's name.`,
      NAME_HINT,
      node.get("name").place,
    );
  return diagnostics.failed ? null : name;
}

async function compareTwin(
  tree: Tree,
  entry: Entry,
  twin: Entry,
  place: string | RemoteSource,
  diagnostics: Diagnostics,
): Promise<void> {
  const disagree = (key: string): void => {
    const [own, other] = [entry, twin].map(({ node }) => quote(node.get(key).value));
    const message = `The ${key} of ${quote(entry.name)} is ${other} here, but ${own} in ${entry.file} counts.`;
    diagnostics.warn(
      "files-disagree",
      message,
      "Make them agree, so that every host installs the same.",
      twin.node.get(key).place,
    );
  };
  const shown = (where: typeof place): string => (typeof where === "string" ? where : formatSource(where));
  const other = await attempt(() => locateEntry(tree, twin));
  if (other === null || isPlugportError(other) || shown(other) !== shown(place)) disagree("source");
  const [version, otherVersion] = [entry, twin].map(({ node }) => node.get("version").text);
  if (version && otherVersion && exactVersion(version) !== exactVersion(otherVersion)) disagree("version");
}
