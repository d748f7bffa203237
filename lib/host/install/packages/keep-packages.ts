import { isPlugportError } from "../../../format/errors.ts";
import type { LockedPackages, LockedPlugin } from "../../../format/stored.ts";
import type { Session } from "../fetch/session.ts";
import { isSame } from "../state/is-same.ts";
import type { Loaded } from "../store/loaded.ts";
import { needsOf } from "./needs.ts";

/** Makes the store hold a release's npm packages. The same release keeps those it had, and another starts from them. */
export async function keepPackages(
  session: Session,
  id: string,
  loaded: Loaded,
  earlier: LockedPlugin | null,
  isRestoring: boolean,
): Promise<{ packages?: LockedPackages; wasInstalled: boolean }> {
  const { plugin } = loaded;
  const needs = needsOf(loaded);
  // Such a plugin's package.json often serves its repository alone, and other hosts install the plugin without it.
  const areOptional = plugin.format === "claude" && !earlier?.packages;
  if (!needs) return { wasInstalled: false };
  function goWithout(why: string): { wasInstalled: boolean } {
    session.warn(
      "packages-missing",
      `${id} comes without its npm packages. ${why}`,
      `To try again, run \`plugport update ${id}\`.`,
    );
    return { wasInstalled: false };
  }
  if (areOptional && isRestoring) return goWithout("The lockfile has none for it.");

  const { installPackages, lockPackages } = await import("./provide-packages.ts");
  // Every edit of a linked plugin is a new release.
  const isSameLink = earlier?.unpinned && isSame(packagesNamedBy(earlier), packagesNamedBy(plugin));
  const same = earlier?.release === plugin.release || isSameLink ? earlier?.packages : undefined;
  try {
    const packages = same ?? (await lockPackages(session, id, plugin.release, needs, earlier?.packages));
    return { packages, wasInstalled: await installPackages(session, id, needs, packages) };
  } catch (error) {
    if (!areOptional || !isPlugportError(error) || error.code === "integrity-mismatch") throw error;
    return goWithout(error.message);
  }
}

function packagesNamedBy({ capabilities }: Pick<LockedPlugin, "capabilities">): unknown {
  return capabilities.filter(({ kind }) => kind === "package");
}
