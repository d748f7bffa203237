import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { exactVersion } from "../../../format/version.ts";
import type { Change, Host, InScope } from "../../types.ts";
import { lastHad } from "../consent/approval.ts";
import { withdrawalsOf } from "../consent/withdrawals.ts";
import { changesOf, completePlan } from "../plan/apply-plan.ts";
import { planUpdate } from "../plan/plan-update.ts";
import { bring, planning } from "../plan/plan.ts";
import { isLocked, put, snapshotOf } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { scopeToUpdate, targetsIn } from "./update.ts";

/** Writes only to the store. */
export async function diffPlugins(
  workspace: Workspace,
  request: string | undefined,
  options: InScope,
): ReturnType<Host["diff"]> {
  const version = exactVersion(request?.split("@").slice(1).at(-1) ?? "");
  const typed = version === null ? request : request?.replace(/@[^@]*$/, "");
  const differs = ({ needsConsent, files }: Change): boolean => needsConsent || files === null || files.length > 0;

  return planning(workspace, await scopeToUpdate(workspace, typed, options), async (plan) => {
    const { session, draft } = plan;
    const targets = targetsIn(plan.state, typed);
    const notices = withdrawalsOf(plan.state).filter(
      (notice) => typed === undefined || notice.includes(`${targets[0]?.id} `),
    );
    // Both sides of a comparison must be in the store.
    await session.each(targets.filter(isLocked), (entry) => bring(plan, entry));
    if (version === null) {
      const pulled = await changesOf(
        plan,
        (entry) => (entry.wanted.enabled ? (entry.personal.approval ?? null) : (lastHad(entry) ?? undefined)),
        differs,
      );
      if (pulled.length + notices.length > 0) return { changes: pulled, stays: [], notices };
    }

    const asked = targets.map((entry) => {
      if (version === null) return entry;
      if (entry.wanted.source === undefined) return { ...entry, wanted: { ...entry.wanted, version } };
      throw new PlugportError(
        "no-versions",
        `${entry.id} comes from no registry, so it has no list of versions.`,
        "Leave the version out.",
      );
    });
    for (const entry of asked) put(draft, entry);
    const stays = await planUpdate(plan, asked);
    await completePlan(plan);
    const changes = await changesOf(plan, (_, before) => (isLocked(before) ? snapshotOf(before) : null), differs);
    return { changes, notices, stays: version === null ? stays.filter(({ id }) => draft.has(nameKey(id))) : [] };
  });
}
