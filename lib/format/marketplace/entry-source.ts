import { posix } from "node:path";
import { InputError, type Diagnostics } from "../diagnostics.ts";
import { isPlugportError } from "../errors.ts";
import { isObject, type JsonNode } from "../json/json-node.ts";
import { gitSource, isCommitId, isOnDisk, npmSource, parseSource, type RemoteSource } from "../source.ts";
import { didYouMean } from "../suggest.ts";
import { hideLogin, quote } from "../text.ts";
import { joinPath } from "../tree/paths.ts";

export type EntrySource = { kind: "relative"; path: string } | { kind: "unsupported" } | RemoteSource;

/** Kairo names the kind by a key that holds the address. Claude Code names it under `source`. */
const KAIRO_KINDS = ["github", "git-subdir", "npm", "url", "git"];
const KINDS = [...KAIRO_KINDS, "local"];
const ADDRESS = /^([a-z][a-z+-]+:|[\w.-]+@[\w.-]+:|(www\.)?github\.com\/)/i;
const KINDS_HINT = "Use a folder in this repository, or a github, url, git-subdir or npm source.";

/** Reads an entry's source, in every dialect. Throws if it is malformed; an unsupported one gets a warning. */
export function readEntrySource(node: JsonNode, diagnostics: Diagnostics): EntrySource {
  if (!isObject(node.value)) {
    const text = node.text ?? "";
    return ADDRESS.test(text) ? remoteAt(node) : { kind: "relative", path: text };
  }
  const named = firstOf(node, "source", "type");
  const kind = named.text?.toLowerCase() ?? KAIRO_KINDS.find((key) => node.get(key).exists) ?? "local";
  const path = firstOf(node, "path", "subdir").text;
  const unsupported = (message: string, hint = KINDS_HINT): EntrySource => {
    diagnostics.warn("unsupported-source", message, hint, (named.exists ? named : node).place);
    return { kind: "unsupported" };
  };

  if (kind === "local" || kind === "path")
    return path === null && !named.exists
      ? unsupported(`The source ${quote(node.value)} is of no known kind.`)
      : { kind: "relative", path: required(node, "path").text ?? "" };
  if (kind === "command") return unsupported("A command source is never run, since nobody could see what it installs.");
  if (!KINDS.includes(kind))
    return unsupported(`The source ${quote(named.text)} is not supported.`, didYouMean(kind, KINDS, KINDS_HINT));
  if (kind === "npm") {
    const name = required(node, "package", "npm");
    if (/^\w+:\/\//.test(name.text ?? ""))
      return unsupported(
        "A tarball's address has no version or checksum to pin.",
        "Name a package on an npm registry.",
      );
    const [, bare = "", inName = null] = /^(@?[^@]*)(?:@(.*))?$/s.exec(name.text ?? "") ?? [];
    const [version, registry] = [node.get("version"), node.get("registry")];
    at(name, () => npmSource(bare, inName, null));
    at(registry, () => npmSource(bare, null, registry.text));
    return at(version, () => npmSource(bare, version.text ?? inName, registry.text));
  }

  const address = kind === "github" ? required(node, "repo", kind, "url") : required(node, "url", kind, "repo");
  if (address.text?.startsWith(".")) return { kind: "relative", path: joinPath(address.text, path ?? "") };
  if (kind === "git-subdir") required(node, "path", "subdir");
  const base = remoteAt(address);
  if (base.kind !== "git") throw fault(address, "invalid-source", "is not a git repository", KINDS_HINT);
  const [sha, ref] = [node.get("sha"), node.get("ref")];
  if (sha.text !== null && !isCommitId(sha.text))
    throw fault(sha, "invalid-source", "is not a whole commit id", "Write all 40 characters of the commit's id.");
  const pinned = at(ref, () => gitSource({ ...base, ref: sha.text ?? ref.text ?? base.ref }));
  const folder = joinPath(base.folder, path?.replace(/^\/+/, "") ?? "");
  return at(firstOf(node, "path", "subdir"), () => gitSource({ ...pinned, folder }));
}

/** Warns of the forms that we read and Claude Code refuses or misreads, in the file that it goes by. */
export function warnOfForm(node: JsonNode, bases: string[], folder: string | null, diagnostics: Diagnostics): void {
  const warn = (where: JsonNode, message: string, hint: string): void =>
    diagnostics.warn("unportable-source", message, hint, where.place);
  const { text } = node;
  const kind = node.get("source").text;
  if (text !== null && !/^\.(\/|$)/.test(text) && !(bases.length > 2 && /^[\w.-]+$/.test(text))) {
    const better =
      folder === null ? '{ "source": "url", "url": "…" }' : quote(`./${posix.relative(`/${bases[0]}`, `/${folder}`)}`);
    warn(node, `Claude Code refuses the source ${quote(text)}.`, `Write ${better}.`);
  } else if (text === null && !["github", "url", "git-subdir", "npm"].includes(kind ?? "")) {
    warn(
      node,
      "Claude Code refuses a source in this form.",
      'Write "./folder", or { "source": "github", "repo": "…" }.',
    );
  } else if ((kind === "github" || kind === "url") && !/^(\.?\/?)$/.test(node.get("path").text ?? "")) {
    const message = `Claude Code ignores "path" on a ${kind} source, and installs the whole repository.`;
    warn(node.get("path"), message, 'Write "source": "git-subdir", with "url" and "path".');
  }
}

function remoteAt(node: JsonNode): RemoteSource {
  const source = at(node, () => parseSource(node.text ?? ""));
  if ((source.kind !== "git" && source.kind !== "npm") || isOnDisk(source)) {
    const hint = "Give a folder in this repository, or a public https address.";
    throw fault(node, "source-forbidden", "is a path on the machine that reads it, which no entry may name", hint);
  }
  // A login in a stranger's file is not ours to use or keep.
  return source.kind === "git" ? { ...source, login: null } : source;
}

function firstOf(node: JsonNode, key: string, ...others: string[]): JsonNode {
  return [key, ...others].map((each) => node.get(each)).find(({ exists }) => exists) ?? node.get(key);
}

function required(node: JsonNode, key: string, ...others: string[]): JsonNode {
  const found = firstOf(node, key, ...others);
  if (found.text !== null) return found;
  throw new InputError("missing-field", `The source has no "${key}".`, `Add "${key}" to it, as text.`, found.place);
}

function at<T>(node: JsonNode, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!isPlugportError(error)) throw error;
    throw new InputError(error.code, error.message, error.hint, node.place);
  }
}

function fault(node: JsonNode, code: string, reason: string, hint: string): InputError {
  return new InputError(code, `${quote(hideLogin(node.text ?? ""))} ${reason}.`, hint, node.place);
}
