import { attempt } from "../../../format/attempt.ts";
import { isPlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { LockedPlugin, Personal } from "../../../format/stored.ts";
import type { InstalledPlugin } from "../../types.ts";
import { withApproval } from "../consent/approval.ts";
import { listDiscovered } from "../discovery/manage.ts";
import { placeLinkedPackages } from "../plan/after-commit.ts";
import { bring, Overtaken, planning } from "../plan/plan.ts";
import { sharedSettingsOf } from "../settings/values.ts";
import { changeState } from "../state/change-state.ts";
import { isSame } from "../state/is-same.ts";
import { readState, readStates } from "../state/read-state.ts";
import { isLocked, put, snapshotOf, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { describe } from "./describe.ts";

/** Fetches nothing. What is not on this machine is approved on the lockfile's word. */
export async function trustProject(workspace: Workspace): Promise<InstalledPlugin[]> {
  const offline = true;
  return planning(
    workspace,
    await readState(workspace, "project"),
    async (plan) => {
      const entries = [...plan.draft.values()].filter(isLocked);
      const seen = new Map<string, LockedPlugin>();
      for (const entry of entries) {
        const locked = await attempt(() => bring(plan, entry));
        if (!isPlugportError(locked)) seen.set(nameKey(entry.id), locked);
      }
      const approve = (state: State): InstalledPlugin[] => {
        if (!isSame([...state.plugins], [...plan.state.plugins])) throw new Overtaken();
        state.trusted = true;
        return entries.map((entry) => {
          const real = seen.get(nameKey(entry.id));
          const shown = { ...entry, wanted: { ...entry.wanted, settings: sharedSettingsOf(entry) } };
          const onWord = { ...entry, personal: { ...entry.personal, approval: snapshotOf(shown, "on-word") } };
          const approved = real ? withApproval(entry, real) : onWord;
          put(state.plugins, approved);
          return describe(workspace.home, state, { ...approved, locked: real ?? entry.locked });
        });
      };
      const plugins = await changeState(workspace, "project", approve, { known: plan.state, personalOnly: true });
      await placeLinkedPackages(plan);
      const states = await readStates(workspace);
      return [...plugins, ...(await listDiscovered(workspace, states, states.slice(0, 1)))];
    },
    offline,
  );
}

export function untrustProject(workspace: Workspace): Promise<void> {
  const withdrawn = ({ installed, previous, secrets }: Personal): Personal => ({
    installed,
    previous: previous?.map(({ id, wanted, locked }) => ({ id, wanted, locked })),
    secrets,
  });
  const untrust = (state: State): void => {
    state.trusted = false;
    for (const entry of state.plugins.values()) put(state.plugins, { ...entry, personal: withdrawn(entry.personal) });
    for (const [id, personal] of state.absent) state.absent.set(id, withdrawn(personal));
  };
  return changeState(workspace, "project", untrust, { personalOnly: true });
}
