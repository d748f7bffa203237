// Callers may be plain JavaScript or a command line, and an event that a guard cannot read must not pass it.
import { PlugportError } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import type { JsonObject } from "../../format/model.ts";
import { nearest } from "../../format/suggest.ts";
import { quote } from "../../format/text.ts";
import { NATIVE_NAMES } from "./native-names.ts";
import { RULES, type Rule } from "./point-rules.ts";

/** A copy in which the fields that handlers may change are all there. */
export function checkPayload(point: string, { fields, changes, subjects }: Rule, payload: unknown): JsonObject {
  if (!isObject(payload)) throw invalid(point, `${quote(payload)} is not an object`, fields);
  const checked: JsonObject = {};
  let stray: string | undefined;
  for (const key of Object.keys(payload)) {
    const [value, kind] = [payload[key], Object.hasOwn(fields, key) ? fields[key] : undefined];
    if (value === undefined || value === null) continue;
    if (!kind) stray = key;
    else if (!kind.holds(value)) throw invalid(point, `its ${key} is ${quote(value)}, and not ${kind.shown}`, fields);
    checked[key] = value;
  }
  // What a guard should see may be under the other key.
  const subject = stray === undefined ? undefined : subjects?.find((each) => checked[each] === undefined);
  if (subject !== undefined) throw invalid(point, `it has ${quote(stray)} and no ${subject}`, fields);
  for (const key in changes) if (changes[key]) checked[key] ??= changes[key]();
  return checked;
}

/** For a name that no plugin listens to. Any name may be a point, except a slip for one of ours. */
export function refuseSlip(point: string): void {
  const meant = nearest(point, [...RULES.keys(), ...NATIVE_NAMES.keys()]);
  // This one of Kodine's events is two letters from one of its hooks.
  if ((meant === null || point === "permission.asked") && point.trim() !== "") return;
  const hint = meant ? `Did you mean ${NATIVE_NAMES.get(meant) ?? meant}?` : "Name one, such as tool.before.";
  throw new PlugportError("unknown-point", `${quote(point)} is not a point.`, hint);
}

function invalid(point: string, fault: string, fields: Rule["fields"]): PlugportError {
  const own = Object.keys(fields);
  return new PlugportError(
    "invalid-payload",
    `The payload of ${point} cannot be read: ${fault}.`,
    `Its fields are ${own.slice(0, own.indexOf("cwd") + 1).join(", ")}.`,
  );
}
