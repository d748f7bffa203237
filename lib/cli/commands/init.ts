import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { PlugportError } from "../../format/errors.ts";
import { isName, NAME_HINT, nameKey } from "../../format/identity.ts";
import { parseJson } from "../../format/json/parse-json.ts";
import { MARKETPLACE_FILES } from "../../format/marketplace/locations.ts";
import type { Format } from "../../format/model.ts";
import { MANIFEST_FILES } from "../../format/plugin/fields.ts";
import { entryFor, marketplaceScaffold, pluginScaffold, type Scaffold } from "../../format/scaffold.ts";
import { decodeText, quote, shellWord } from "../../format/text.ts";
import { isReservedByClaude, RESERVED_PREFIX } from "../../format/validate/reserved-names.ts";
import { present, type CommonOptions } from "../command.ts";
import { bold, dim } from "../terminal.ts";

export interface InitOptions extends CommonOptions {
  name?: string;
  format: Format;
}

const KINDS = ["marketplace", "plugin"];

/** The first argument is the kind, or else already the folder. No file is ever replaced. */
export function init(first: string | undefined, second: string | undefined, options: InitOptions): void {
  const kind = KINDS.find((each) => each === first) ?? "marketplace";
  if (second !== undefined && first !== kind)
    throw new PlugportError(
      "invalid-kind",
      `${quote(first)} is neither marketplace nor plugin.`,
      "Write `plugport init plugin FOLDER`.",
    );
  const folder = resolve((first === kind ? second : first) ?? ".");
  const name = chooseName(kind, folder, options.name);

  const files =
    kind === "plugin"
      ? pluginScaffold(name, options.format, name)
      : marketplaceScaffold(name, name, { name: "hello", files: pluginScaffold("hello", options.format, name) });
  const isTaken = (path: string): boolean => lstatSync(join(folder, path), { throwIfNoEntry: false }) !== undefined;
  // A project's own README serves as well.
  const fresh = Object.fromEntries(Object.entries(files).filter(([path]) => path !== "README.md" || !isTaken(path)));
  const clash = [...Object.keys(fresh), ...(kind === "plugin" ? MANIFEST_FILES : MARKETPLACE_FILES)].find(isTaken);
  if (clash) {
    const hint =
      "To add a plugin to a marketplace, run `plugport init plugin plugins/NAME` there. Otherwise name a new folder.";
    throw new PlugportError(
      "already-there",
      `${quote(join(folder, clash))} is already there, so nothing was written.`,
      hint,
    );
  }
  const listing = kind === "plugin" ? withEntry(folder, name) : null;
  write(folder, fresh);
  if (listing) writeFileSync(listing.file, listing.text);

  const here = (path: string): string => relative(process.cwd(), path) || ".";
  const created = Object.keys(fresh).map((path) => here(join(folder, path)));
  present(options, { kind, name, folder, created, listedIn: listing?.file ?? null }, () => [
    [`Made the ${kind} `, bold(name), ":"],
    ...created.map((path) => `  ${path}`),
    ...(listing ? [`It is listed in ${here(listing.file)}.`] : []),
    "",
    dim(`Check it with \`plugport validate ${shellWord(here(folder))} --strict\`.`),
    ...(kind === "plugin" ? [] : [dim("Once it is committed, `plugport marketplace add` lists it on a registry.")]),
  ]);
}

function chooseName(kind: string, folder: string, typed: string | undefined): string {
  const plain = basename(folder)
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, "-")
    .replaceAll(/^-|-$/g, "");
  const name = typed?.trim() ?? (kind === "plugin" ? plain.replace(RESERVED_PREFIX, "") : plain);
  const isReserved = kind === "plugin" && isReservedByClaude(name);
  if (isName(name) && !isReserved) return name;
  const hint = `Give one with --name. ${isReserved ? `That one could pass for Anthropic's.` : NAME_HINT}`;
  throw new PlugportError("invalid-name", `${quote(name)} cannot be a ${kind}'s name.`, hint);
}

function write(folder: string, files: Scaffold): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { flag: "wx" });
  }
}

/** The file of the marketplace that the new plugin lies in, with its entry added and the rest as it was written. */
function withEntry(plugin: string, name: string, folder = plugin): { file: string; text: string } | null {
  const file = MARKETPLACE_FILES.map((path) => join(folder, path)).find((path) => existsSync(path));
  if (!file)
    return existsSync(join(folder, ".git")) || dirname(folder) === folder
      ? null
      : withEntry(plugin, name, dirname(folder));
  const bytes = readFileSync(file);
  const entries = parseJson(bytes, file).get("plugins");
  const namesake = entries.items().find((entry) => nameKey(entry.get("name").text ?? "") === nameKey(name));
  if (namesake && resolve(folder, namesake.get("source").text ?? "") !== plugin)
    throw new PlugportError(
      "already-there",
      `${file} already lists a plugin ${quote(name)}.`,
      "Give another name with --name.",
    );
  if (namesake ?? !Array.isArray(entries.value)) return null;
  const text = decodeText(bytes);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  return {
    file,
    text: applyEdits(
      text,
      modify(text, ["plugins", -1], entryFor(name, relative(folder, plugin)), { formattingOptions }),
    ),
  };
}
