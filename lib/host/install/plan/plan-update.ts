import { groupBy } from "../../../format/group-by.ts";
import { nameKey, parsePluginRequest } from "../../../format/identity.ts";
import { inRange } from "../../../format/range.ts";
import type { Stay } from "../../types.ts";
import { subjectOf } from "../policy/subject.ts";
import { driftOf } from "../state/drift.ts";
import { put, type Entry } from "../state/state.ts";
import { dependantsOf, edgesOf } from "./graph.ts";
import { planDependencies, planRegistry, registryOf } from "./plan-registry.ts";
import type { Plan } from "./plan.ts";

/** Moves these plugins to the newest that the project file allows, and says which could not go to the newest of all. */
export async function planUpdate(plan: Plan, entries: Entry[]): Promise<Stay[]> {
  const { session, state, draft } = plan;
  const stays: Stay[] = [];
  const stay = (id: string, reason: Stay["reason"], current: string | null): void => {
    const entry = draft.get(id);
    if (!entry?.locked) return;
    const refuses = (dependant: Entry): boolean =>
      edgesOf(draft, nameKey(dependant.id)).some(
        (edge) => edge.id === id && edge.range !== null && !inRange(current ?? "", edge.range),
      );
    const heldBy =
      reason === "range"
        ? dependantsOf(draft, id)
            .filter(refuses)
            .map((dependant) => dependant.id)
        : [];
    stays.push({ id: entry.id, scope: state.scope, version: entry.locked.version, reason, current, heldBy });
    if (reason === "unlisted") put(draft, { ...entry, personal: { ...entry.personal, unlisted: true } });
  };

  const direct = entries.filter(({ wanted }) => wanted.source !== undefined);
  if (direct.length > 0) {
    const { planSource } = await import("./plan-direct.ts");
    await session.each(
      direct,
      async (entry) => (await planSource(plan, entry)) || stay(nameKey(entry.id), "pinned", null),
    );
  }
  const listed = entries.filter(({ wanted }) => wanted.source === undefined);
  for (const [client, group] of groupBy(listed, (entry) => registryOf(plan, entry))) {
    const requests = group.map((entry) => {
      const { id, wanted } = entry;
      return parsePluginRequest(wanted.version && driftOf(entry) !== null ? `${id}@${wanted.version.trim()}` : id);
    });
    for (const { id, current, withdrawn } of await planRegistry(plan, client, requests, false)) {
      const entry = draft.get(id);
      const refusal = entry && current !== undefined ? session.gate().refusalOf(subjectOf(entry, state.scope)) : null;
      for (const fault of [refusal, withdrawn]) if (fault) session.warn(fault.code, fault.message, fault.hint);
      if (current === null) stay(id, withdrawn ? "withdrawn" : "unlisted", null);
      else if (current !== undefined) stay(id, draft.get(id)?.wanted.version ? "pinned" : "range", current);
    }
  }
  await planDependencies(plan, plan.seen.keys());
  return stays;
}
