import { errorMessage } from "../../../format/errors.ts";
import { settingState } from "../settings/values.ts";
import { readFromStore } from "../store/store.ts";
import type { Plan } from "./plan.ts";

/** Only once the user has agreed to it does anything go into a linked folder. */
export async function placeLinkedPackages({ session, draft, seen }: Plan): Promise<void> {
  for (const [id, { unpinned, source, packages }] of seen) {
    const entry = draft.get(id);
    if (!unpinned || !packages || !(entry?.wanted.enabled || entry?.personal.developing?.source === source)) continue;
    const [{ readLinked }, { placePackages }] = await Promise.all([
      import("../fetch/read-linked.ts"),
      import("../packages/place-packages.ts"),
    ]);
    try {
      placePackages(session.home, (await readLinked(session.folder, source ?? "")).root, packages);
    } catch (error) {
      // The change is made by now, and must still be reported.
      session.warn(
        "packages-missing",
        `The packages of ${entry.id} could not be put in its folder: ${errorMessage(error)}.`,
        "Make the folder writable, and run `plugport sync`.",
      );
    }
  }
}

/** A value may have been typed into the project file, or be one that the new release no longer takes. */
export function warnOfSettings({ session, draft, seen }: Plan): void {
  for (const [id, locked] of seen) {
    const entry = draft.get(id);
    if (!entry?.wanted.enabled || !entry.wanted.settings) continue;
    for (const setting of readFromStore(session.home, entry.id, locked)?.plugin.settings ?? []) {
      const { key, fault } = settingState(entry, setting);
      if (fault)
        session.warn("invalid-setting", `${entry.id} does not run, since its setting ${key} has a wrong value.`, fault);
    }
  }
}
