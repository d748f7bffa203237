import { switchReader } from "../settings/switches.ts";
import type { State } from "../state/state.ts";

/** What has stopped or been switched since this user's last command, as by a pull. It needs no consent, but may be a guard. */
export function withdrawalsOf({ plugins, absent }: State): string[] {
  const gone = [...absent.values()].flatMap(({ installed }) =>
    installed?.wanted.enabled ? `${installed.id} is no longer in plugport.json, and does not run.` : [],
  );
  const switched = [...plugins.values()].flatMap(({ id, wanted, personal: { installed } }) => {
    if (!installed?.wanted.enabled) return [];
    if (!wanted.enabled) return `${id} is now disabled in plugport.json.`;
    const [was, is] = [switchReader(installed.wanted.components), switchReader(wanted.components)];
    const names = Object.keys({ ...installed.wanted.components, ...wanted.components }).filter(
      (name) => was(name) !== is(name),
    );
    return names.map((name) => `${name} of ${id} is now switched ${is(name) ? "on" : "off"} in plugport.json.`);
  });
  return [...gone, ...switched];
}
