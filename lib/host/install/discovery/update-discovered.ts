import { exactVersion } from "../../../format/version.ts";
import type { Change, Move } from "../../types.ts";
import { compareReleases } from "../consent/compare.ts";
import { ConsentError } from "../consent/consent-error.ts";
import { withPatches } from "../consent/patches.ts";
import { inSession } from "../fetch/session.ts";
import { changeState } from "../state/change-state.ts";
import { requireReadable, requireTrust, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Discovered } from "./discovered.ts";
import { pinOf, storeIdOf } from "./pins.ts";
import { providePlugin } from "./provide-plugin.ts";

/** Moves the pins of the packages that a kodine.json names with no exact version. */
export async function updateDiscovered(
  workspace: Workspace,
  state: State,
  all: Discovered[],
  yes = false,
): Promise<Move[]> {
  const { scope } = state;
  const loose = all.filter((found) => found.kind === "npm" && found.scope === scope && !exactVersion(found.place));
  if (loose.length === 0) return [];
  requireTrust(state);
  requireReadable(state);
  return inSession(workspace, state, async (session) => {
    const fetched = await session.each(loose, async (found) => {
      const [from, to] = [pinOf(state, found), await providePlugin(session, found, null)];
      return from?.release === to.release ? [] : [{ found, from, to }];
    });
    const moved = fetched.flat();
    const changes: Change[] = [];
    for (const { found, from, to } of moved) {
      const [id, wanted] = [storeIdOf(found), {}];
      const [before, after] = [from && { id, wanted, locked: from }, { id, wanted, locked: to }];
      const change = compareReleases(workspace.home, scope, before, after);
      if (before && change.needsConsent)
        changes.push({ ...withPatches(workspace.home, change, before, after), id: found.id });
    }
    const { confirm } = workspace.options;
    const isAgreed = changes.length === 0 || yes || (await confirm?.(changes)) === true;
    if (!isAgreed) throw new ConsentError(changes, confirm !== undefined);
    const pins = Object.fromEntries(moved.map(({ found, to }) => [found.id, to]));
    const repin = (fresh: State): void =>
      void (fresh.kodine = { ...fresh.kodine, plugins: { ...fresh.kodine.plugins, ...pins } });
    if (moved.length > 0) await changeState(workspace, scope, repin, { known: state });
    return moved.map(({ found: { id }, from, to }) => ({
      id,
      scope,
      from: from?.version ?? null,
      to: to.version,
      sameVersion: false,
    }));
  });
}
