import { nameKey } from "../../../format/identity.ts";
import type { Configuration } from "../../types.ts";
import { withAnswers, withSettings } from "../settings/change-settings.ts";
import { withSwitches } from "../settings/components.ts";
import { requireLocked } from "../state/find-plugin.ts";
import { put, type LockedEntry } from "../state/state.ts";
import { loadPlugin } from "../store/store.ts";
import { withDependencies } from "./graph.ts";
import { bring, type Plan } from "./plan.ts";

/** Brings these plugins and all that they need into the store, and enables them if asked. Returns their ids. */
export async function planClosure(plan: Plan, ids: string[], enables: boolean): Promise<Set<string>> {
  const { session, draft } = plan;
  const closure = withDependencies(draft, ids);
  const entries = [...closure].flatMap((id) => draft.get(id) ?? []).map(requireLocked);
  const place = (entry: LockedEntry, locked = entry.locked): void =>
    put(draft, { ...entry, locked, wanted: enables ? { ...entry.wanted, enabled: true } : entry.wanted });
  const lacking = entries.filter(({ id }) => !plan.seen.has(nameKey(id)));
  for (const entry of entries) place(entry);
  await session.each(lacking, async (entry) => place(entry, await bring(plan, entry)));
  return closure;
}

/** Of a closure, what enabling approves: the plugins named, and those that were off. One that already runs is asked about. */
export function approvedBy({ state }: Plan, named: string[], closure: Set<string>): Set<string> {
  const wasOff = (id: string): boolean => {
    const entry = state.plugins.get(id);
    return !entry?.wanted.enabled && !entry?.personal.installed?.wanted.enabled;
  };
  return new Set([...named, ...[...closure].filter(wasOff)]);
}

export function planConfiguration(
  { session, draft }: Plan,
  id: string,
  { settings = {}, components = {} }: Configuration,
): void {
  const entry = draft.get(id);
  if (!entry || Object.keys({ ...settings, ...components }).length === 0) return;
  const held = requireLocked(entry);
  const { plugin } = loadPlugin(session.home, held.id, held.locked);
  put(draft, withSwitches(withSettings(held, plugin.settings, settings), plugin.components, components));
}

/** Asks for the settings that these plugins cannot run without. */
export async function planAnswers({ session, draft }: Plan, ids: Iterable<string>): Promise<void> {
  const { askSetting } = session.options;
  for (const id of ids) {
    const entry = draft.get(id);
    if (!askSetting || !entry?.wanted.enabled || !entry.locked?.requiredSettings) continue;
    const held = requireLocked(entry);
    put(draft, await withAnswers(held, loadPlugin(session.home, held.id, held.locked).plugin.settings, askSetting));
  }
}
