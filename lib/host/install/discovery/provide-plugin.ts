import { PlugportError } from "../../../format/errors.ts";
import { inRange } from "../../../format/range.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { exactVersion } from "../../../format/version.ts";
import { pinSource, readPinned } from "../fetch/fetch-direct.ts";
import { keepRelease } from "../fetch/keep-release.ts";
import { obtainRelease } from "../fetch/obtain-release.ts";
import { directVersion } from "../fetch/read-direct.ts";
import type { Session } from "../fetch/session.ts";
import type { Discovered } from "./discovered.ts";
import { requestOf, storeIdOf } from "./pins.ts";

/** Makes the store hold a package that a kodine.json names: as it is pinned, or else as npm has it now. */
export async function providePlugin(
  session: Session,
  found: Discovered,
  pin: LockedPlugin | null,
): Promise<LockedPlugin> {
  const { id: name, place: wanted, foundIn } = found;
  const id = storeIdOf(found);
  if (pin) return (await obtainRelease(session, id, pin, pin), pin);
  if (session.offline)
    throw new PlugportError("not-locked", `${name} is not in plugport.lock.`, "Run it again without --offline.");

  const exact = exactVersion(wanted);
  const source = await pinSource(session, `npm:${name}${exact ? `@${exact}` : ""}`);
  const version = source.pinned.split("@").at(-1) ?? "";
  if (!exact && wanted.toLowerCase() !== "latest" && !inRange(version, wanted)) {
    const message = `${foundIn} asks for ${name}@${wanted}, which its latest version, ${version}, does not meet.`;
    throw new PlugportError("version-not-exact", message, "Name one version, such as 1.2.0.");
  }
  const loaded = await readPinned(session, source, "kodine");
  const origin = { version: directVersion(loaded.plugin, null), requested: requestOf(found), source: source.pinned };
  return (await keepRelease(session, id, loaded, origin, null)).locked;
}
