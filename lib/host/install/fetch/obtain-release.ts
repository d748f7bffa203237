import { attempt } from "../../../format/attempt.ts";
import { hexOf } from "../../../format/digest.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { unpackArchive } from "../../../format/tree/archive.ts";
import type { PluginFiles } from "../../../format/tree/files.ts";
import type { RegistryClient } from "../../../sources/registry-client.ts";
import { pluginFolder } from "../store/layout.ts";
import type { Loaded } from "../store/loaded.ts";
import { findInStore } from "../store/store.ts";
import { verifyRelease } from "../store/verify-release.ts";
import { keepRelease, type Kept } from "./keep-release.ts";
import { isUnreachable } from "./registries.ts";
import type { Session } from "./session.ts";

/** Makes the store hold one exact release. Wherever its files come from, its hash decides. */
export async function obtainRelease(
  session: Session,
  id: string,
  pinned: LockedPlugin,
  earlier: LockedPlugin | null,
): Promise<Kept> {
  const { home, lease } = session;
  await lease.hold([hexOf(pinned.release)]);
  const loaded =
    findInStore(home, id, pinned, pluginFolder(home, id, pinned)) ?? (await fetchRelease(session, id, pinned));
  return keepRelease(session, id, loaded, pinned, earlier);
}

/** A registry that refuses has the last word: it may know that the release must not be used. */
async function fetchRelease(session: Session, id: string, pinned: LockedPlugin): Promise<Loaded> {
  const { registry, source, version } = pinned;
  if (session.offline)
    throw new PlugportError(
      "not-in-store",
      `${id}@${version} is not on this machine.`,
      "Run it again without --offline.",
    );
  session.report("fetching", id);
  const verified = (from: string, files: PluginFiles): Loaded => {
    const loaded = verifyRelease(id, pinned, files);
    if (loaded) return loaded;
    throw new PlugportError(
      "release-mismatch",
      `What ${from} sent for ${id}@${version} does not match its release hash, so nothing was installed.`,
      "Try again. If it fails the same way, tell whoever runs that server.",
    );
  };
  const fromRegistry = async (client: RegistryClient): Promise<Loaded> =>
    verified(
      client.url,
      await session.registries.reach(client, async () => unpackArchive(await client.archive(pinned.digest, id))),
    );
  const fromSource = async (from: string): Promise<Loaded> =>
    verified(from, await (await import("./fetch-direct.ts")).fetchPinned(session, from));
  if (registry === undefined) return fromSource(source ?? "");

  const own = await attempt(() => fromRegistry(session.registries.at(registry)));
  if (!isPlugportError(own)) return own;
  if (own.code === "archive-not-found") {
    const orElse = source === null ? "" : `, and install it from ${source} if you still want it`;
    const hint = `If it is private, run \`plugport login --registry ${registry}\`. If it was removed, run \`plugport uninstall ${id}\`${orElse}.`;
    throw new PlugportError(own.code, `${registry} does not serve ${id}@${version}.`, hint);
  }
  if (!isUnreachable(own))
    throw own.message.includes(id)
      ? own
      : new PlugportError(own.code, `${id}@${version} could not be fetched. ${own.message}`, own.hint);
  const instead = (where: string): void =>
    session.warn(
      "registry-unreachable",
      `${own.message} Its plugins came from ${where}.`,
      "Their release hashes were checked.",
    );

  const mirror = session.registries.mirrorOf(registry);
  const mirrored = mirror && (await attempt(() => fromRegistry(mirror)));
  if (mirror && mirrored && !isPlugportError(mirrored)) return (instead(mirror.url), mirrored);
  if (isPlugportError(mirrored) && mirrored.code === "release-revoked") throw mirrored;

  const hint = "Try again when the registry is back, or name one that has the same release with --registry.";
  const direct = source === null ? null : await attempt(() => fromSource(source));
  if (direct === null) throw new PlugportError(own.code, `${own.message} ${id} has no other source.`, hint);
  if (isPlugportError(direct)) throw new PlugportError(direct.code, `${own.message} ${direct.message}`, hint);
  instead("their pinned sources");
  return direct;
}
