import type { Diagnostic } from "../../../format/model.ts";
import { nearest } from "../../../format/suggest.ts";
import { quote } from "../../../format/text.ts";
import { DOWNCITY_GATE, NATIVE_NAMES } from "../../runtime/native-names.ts";
import { RULES } from "../../runtime/point-rules.ts";
import type { Plugin } from "./types.ts";

/** The parts of a plugin that would do nothing, in silence. */
export function warningsOf(id: string, { setup, usage, actions = {}, hooks }: Plugin): Diagnostic[] {
  const inFields = [setup, usage].flatMap((form) => [
    form?.statusAction,
    ...(form?.fields ?? []).map(({ sourceAction }) => sourceAction),
  ]);
  const absent = [setup?.primaryAction, usage?.saveAction, ...inFields].filter(
    (name) => name !== undefined && !(name in actions),
  );
  const known = [DOWNCITY_GATE, ...RULES.keys(), ...NATIVE_NAMES.keys()];
  const slips = Object.keys(hooks?.guard ?? {}).flatMap((name) => {
    const like = nearest(name, known);
    const meant = like === null ? name : (NATIVE_NAMES.get(like) ?? like);
    return meant === name ? [] : [{ name, meant }];
  });
  return [
    ...absent.map((name): Diagnostic => ({
      severity: "warning",
      code: "unknown-action",
      message: `A form of ${id} names the action ${quote(name)}, which it does not have.`,
      hint: "Add the action, or correct the name.",
    })),
    ...slips.map(({ name, meant }): Diagnostic => ({
      severity: "warning",
      code: "unknown-event",
      message: `The guard of ${id} at ${quote(name)} runs only when that very name is emitted.`,
      hint: `Did you mean ${quote(meant)}?`,
    })),
  ];
}
