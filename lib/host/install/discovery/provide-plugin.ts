import { PlugportError } from "../../../format/errors.ts";
import { compareVersions, inRange } from "../../../format/range.ts";
import { npmSource } from "../../../format/source.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { exactVersion } from "../../../format/version.ts";
import { pinSource, readPinned } from "../fetch/fetch-direct.ts";
import { keepRelease } from "../fetch/keep-release.ts";
import { obtainRelease } from "../fetch/obtain-release.ts";
import { directVersion } from "../fetch/read-direct.ts";
import type { Session } from "../fetch/session.ts";
import { requirePassage } from "../policy/gate.ts";
import { discoveredSubject } from "../policy/subject.ts";
import type { Discovered } from "./discovered.ts";
import { requestOf, storeIdOf } from "./pins.ts";

/** Makes the store hold a package that a kodine.json names: as it is pinned, or else as npm has it now. */
export async function providePlugin(
  session: Session,
  found: Discovered,
  pin: LockedPlugin | null,
): Promise<LockedPlugin> {
  const { id: name, place: wanted } = found;
  const id = storeIdOf(found);
  requirePassage(session.gate(), discoveredSubject(found, pin));
  if (pin) return (await obtainRelease(session, id, pin, pin), pin);
  if (session.offline)
    throw new PlugportError("not-locked", `${name} is not in plugport.lock.`, "Run it again without --offline.");

  const version =
    wanted.toLowerCase() === "latest" ? null : (exactVersion(wanted) ?? (await highestOf(session, found)));
  const source = await pinSource(session, `npm:${name}${version ? `@${version}` : ""}`);
  const loaded = await readPinned(session, source, "kodine");
  const origin = { version: directVersion(loaded.plugin, null), requested: requestOf(found), source: source.pinned };
  return (await keepRelease(session, id, loaded, origin, null)).locked;
}

async function highestOf(session: Session, { id, place: range, foundIn }: Discovered): Promise<string> {
  const upstream = await (await session.fetcher()).npm(npmSource(id, null, null), null);
  const versions = await upstream.versions();
  const highest = versions
    .filter((version) => inRange(version, range))
    .toSorted(compareVersions)
    .at(-1);
  if (highest) return highest;
  const message = `${foundIn} asks for ${id}@${range}, which is not a range that holds any of its versions.`;
  throw new PlugportError("ref-missing", message, "Name one version, a range, or latest.");
}
