import { relative } from "node:path";
import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { pinSource, readPinned } from "../fetch/fetch-direct.ts";
import { keepRelease } from "../fetch/keep-release.ts";
import { directVersion } from "../fetch/read-direct.ts";
import { readLinked, realPath } from "../fetch/read-linked.ts";
import { driftOf } from "../state/drift.ts";
import { originOf } from "../state/origin.ts";
import { isPath } from "../state/paths.ts";
import { put, type Entry } from "../state/state.ts";
import { keepLink, note, type Plan } from "./plan.ts";

/** A source that the user typed. A path in it is read from `base`. Returns the plugin's id. */
export async function planNewSource(plan: Plan, typed: string, base: string): Promise<string> {
  const { session, state, draft } = plan;
  const pin = isPath(typed) ? null : await pinSource(session, typed);
  const source = pin?.requested ?? recordedPath(plan, realPath(base, typed));
  const loaded = pin ? await readPinned(session, pin) : await readLinked(session.folder, source);
  const id = `direct/${loaded.plugin.name}`;
  const earlier = draft.get(nameKey(id));
  const taken = earlier?.wanted.source;
  if (taken !== undefined && originOf({ source: taken }) !== originOf({ source })) {
    const message = `${id} is already installed from ${taken}, and ${source} has the same name.`;
    throw new PlugportError("name-taken", message, `To replace it, run \`plugport uninstall ${id}\` first.`);
  }
  const personal = {
    ...(earlier?.personal ?? state.absent.get(nameKey(id))),
    developing: pin ? undefined : { source, release: loaded.plugin.release },
  };
  const entry = {
    id,
    wanted: { enabled: false, ...earlier?.wanted, source },
    locked: earlier?.locked ?? null,
    personal,
  };
  // Taken at once, so that a namesake in the same command meets it.
  put(draft, entry);
  const version = directVersion(loaded.plugin, entry.locked);
  const locked = pin
    ? note(
        plan,
        await keepRelease(session, id, loaded, { version, requested: source, source: pin.pinned }, entry.locked),
      )
    : await keepLink(plan, id, source, loaded, entry.locked);
  put(draft, { ...entry, locked });
  return nameKey(id);
}

/** Reads an entry's source again. False if it names one version or commit, and so was left where it is locked. */
export async function planSource(plan: Plan, entry: Entry): Promise<boolean> {
  const { session, draft } = plan;
  const { id, locked: earlier } = entry;
  const source = entry.wanted.source?.trim() ?? "";
  const arrive = (locked: LockedPlugin): true => (put(draft, { ...entry, locked }), true);
  if (isPath(source))
    return arrive(await keepLink(plan, id, source, await readLinked(session.folder, source, id), earlier));
  if (session.offline) throw new PlugportError("not-locked", `${driftOf(entry)}.`, "Run it again without --offline.");

  const pin = await pinSource(session, source);
  if (!pin.follows && driftOf(entry) === null) {
    const hint = `It stays as it is locked. To take the other content, run \`plugport install ${source}\`.`;
    if (pin.pinned !== earlier?.source)
      session.warn("tag-moved", `${source} now names other content than it did.`, hint);
    return false;
  }
  const loaded = await readPinned(session, pin);
  // A commit that changes nothing in the plugin is no reason to touch the lockfile.
  const pinned = earlier?.release === loaded.plugin.release && driftOf(entry) === null ? earlier.source : pin.pinned;
  const origin = { version: directVersion(loaded.plugin, earlier), requested: source, source: pinned };
  return arrive(note(plan, await keepRelease(session, id, loaded, origin, earlier)));
}

/** From the project, so that it holds in any checkout. The user's own scope goes nowhere. */
function recordedPath({ state, session }: Plan, path: string): string {
  if (state.scope === "user") return path;
  const from = relative(session.folder, path);
  return from === ".." || from.startsWith("../") ? from : `./${from}`;
}
