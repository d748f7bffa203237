// Git, npm and embedders' sources. A loose source is pinned first, and only a pin that the store has not met is fetched.
import { Diagnostics } from "../../../format/diagnostics.ts";
import { hexOf } from "../../../format/digest.ts";
import { errorMessage, isPlugportError, PlugportError } from "../../../format/errors.ts";
import { validateInstallSpec } from "../../../format/json/validators.js";
import { requireFolder } from "../../../format/marketplace/read-entry.ts";
import type { Format } from "../../../format/model.ts";
import { formatSource, parseSource, type RemoteSource } from "../../../format/source.ts";
import { hideLogin, quote } from "../../../format/text.ts";
import { collectFiles } from "../../../format/tree/collect-files.ts";
import type { PluginFiles } from "../../../format/tree/files.ts";
import { memoryTree } from "../../../format/tree/memory-tree.ts";
import { createAdmission } from "../../../format/tree/paths.ts";
import { arrival } from "../../../sources/upstream.ts";
import type { SourceKind } from "../../types.ts";
import { isRemote } from "../state/origin.ts";
import type { Loaded } from "../store/loaded.ts";
import { readNote, writeNote } from "../store/notes.ts";
import { findInStore } from "../store/store.ts";
import { lockRecord } from "./keep-release.ts";
import { directVersion, readDirect, type DirectPlace } from "./read-direct.ts";
import type { Session } from "./session.ts";

export interface PinnedSource {
  /** As the project file records it: in the grammar's own words, and with no login. */
  requested: string;
  pinned: string;
  /** An npm version names one content only within one registry. */
  registry?: string;
  /** Whether it is meant to move, as a branch is and a tag is not. */
  follows: boolean;
  open: <T>(work: (place: DirectPlace) => Promise<T>) => Promise<T>;
}

export async function pinSource(session: Session, typed: string): Promise<PinnedSource> {
  const kind = kindOf(session, typed);
  session.report("resolving", hideLogin(typed));
  if (kind) {
    const pinned = await throughKind(typed, async () => kind.resolve(typed));
    if (typeof pinned === "string" && kindOf(session, pinned) === kind)
      return { requested: typed, pinned, follows: pinned !== typed, open: (work) => openCustom(kind, pinned, work) };
    const message = `The source kind ${kind.prefix} resolved ${typed} to ${quote(pinned)}.`;
    throw new PlugportError("invalid-source", message, "Give back a source with the same prefix.");
  }
  const source = remoteSource(typed);
  const { id, follows } = await (await (await session.fetcher()).upstream(source, null)).resolve(source.ref);
  const exact = { ...source, ref: id };
  return {
    requested: formatSource(source),
    pinned: formatSource(exact),
    registry: source.kind === "npm" ? await session.npmRegistryOf(source) : undefined,
    follows,
    open: (work) => openRemote(session, exact, id, work),
  };
}

/** The plugin at a pin, from the store if it has been read before. */
export async function readPinned(
  session: Session,
  { pinned, registry, open }: PinnedSource,
  format?: Format,
): Promise<Loaded & { folder?: string }> {
  const { home, lease } = session;
  const subject = [pinned, registry, ...(format ? [format] : [])];
  const known = readNote(home, subject).value;
  if (validateInstallSpec(known)) {
    await lease.hold([hexOf(known.release)]);
    const stored = findInStore(home, known.id, known, "");
    if (stored) return stored;
  }
  session.report("fetching", pinned);
  const loaded = await open((place) => readDirect({ ...place, format }));
  const record = lockRecord(loaded, { version: directVersion(loaded.plugin, null), source: pinned }, undefined);
  writeNote(home, lease, subject, {
    ...record,
    id: `direct/${loaded.plugin.name}`,
    archive: "",
    trust: "community",
    status: "active",
  });
  return loaded;
}

/** The files at a pin that a lockfile or a registry gave. */
export function fetchPinned(session: Session, pinned: string): Promise<PluginFiles> {
  const collect = ({ tree, folder }: DirectPlace): Promise<PluginFiles> =>
    collectFiles(tree, folder, new Diagnostics());
  const kind = kindOf(session, pinned);
  return kind ? openCustom(kind, pinned, collect) : pinSource(session, pinned).then(({ open }) => open(collect));
}

function remoteSource(typed: string): RemoteSource {
  const source = isRemote(typed) ? parseSource(typed) : null;
  if (source?.kind === "git" || source?.kind === "npm") return source;
  throw new PlugportError(
    "invalid-source",
    `${quote(hideLogin(typed))} is of no kind of source that this host knows.`,
    "Give ./path, github:owner/repo[@ref], git+URL[@ref], git-subdir+URL@ref:dir or npm:name[@version]. Another kind needs the program that registers it.",
  );
}

function kindOf({ options }: Session, source: string): SourceKind | undefined {
  return options.sources?.find(({ prefix }) => source.startsWith(prefix));
}

async function openRemote<T>(
  session: Session,
  source: RemoteSource,
  id: string,
  work: (place: DirectPlace) => Promise<T>,
): Promise<T> {
  const upstream = await (await session.fetcher()).upstream(source, null);
  const tree = await arrival(await upstream.fetch([{ id, folder: source.folder }]), id).openTree();
  try {
    const address = source.kind === "npm" ? source.name : source.folder || source.url.replace(/\/?\.git$/, "");
    return await work({
      tree,
      folder: await requireFolder(tree, source, source.folder),
      shown: formatSource(source),
      name: address.split(/[/:]/).at(-1) ?? "",
      packageVersion: source.kind === "npm" ? id : null,
    });
  } finally {
    tree.close();
  }
}

async function openCustom<T>(kind: SourceKind, pinned: string, work: (place: DirectPlace) => Promise<T>): Promise<T> {
  const admit = createAdmission();
  const files = (await throughKind(pinned, async () => kind.fetch(pinned))).map(
    ({ path, content, executable = false }) => {
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      admit(path, bytes.length);
      return { path, kind: "file" as const, bytes, executable };
    },
  );
  const name =
    pinned
      .slice(kind.prefix.length)
      .replace(/(?<=.)[@#?].*/, "")
      .split("/")
      .at(-1) ?? "";
  return work({ tree: memoryTree(files), folder: "", shown: pinned, name });
}

function throughKind<T>(source: string, call: () => Promise<T>): Promise<T> {
  return call().catch((error: unknown) => {
    if (isPlugportError(error)) throw error;
    const message = `${hideLogin(source)} could not be fetched: ${errorMessage(error)}`;
    throw new PlugportError("fetch-failed", message, "Check the source, then try again.");
  });
}
