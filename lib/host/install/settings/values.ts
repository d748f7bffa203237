import { resolve } from "node:path";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import type { Setting, SettingValue } from "../../../format/model.ts";
import type { Personal, Snapshot, WantedPlugin } from "../../../format/stored.ts";
import { quote, shellWord } from "../../../format/text.ts";
import { expandHome } from "../../../sources/home.ts";
import type { SettingState } from "../../types.ts";
import { originOf } from "../state/origin.ts";

interface Holder {
  id: string;
  wanted: WantedPlugin;
  personal: Personal;
}

const TRUTHS = new Map<string, boolean>([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
]);

function variableOf(id: string, key: string): string {
  return `PLUGPORT_SETTING_${asVariable(id)}__${asVariable(key)}`;
}

export function asVariable(text: string): string {
  return text.toUpperCase().replaceAll(/[^A-Z0-9]/g, "_");
}

/** The values in the project file, without any secret that was put there: that is neither used nor shown. */
export function sharedSettingsOf({
  wanted,
  locked,
}: Pick<Snapshot, "wanted" | "locked">): Record<string, SettingValue> {
  return Object.fromEntries(
    Object.entries(wanted.settings ?? {}).filter(([key]) => !locked.secretSettings?.includes(key)),
  );
}

export function secretsOf({ wanted, personal: { secrets } }: Holder): Record<string, SettingValue> {
  return secrets && secrets.origin === originOf(wanted) ? secrets.values : {};
}

/** What was given as a secret stays one, whatever a later release calls it. */
export function asHeld(holder: Holder, setting: Setting): Setting {
  return own(secretsOf(holder), setting.key) === undefined ? setting : { ...setting, sensitive: true };
}

/** The value as it was given, and from where. The strongest place comes first. */
export function lookUp(holder: Holder, key: string, isSecret = false): [SettingValue, SettingState["from"]] | null {
  const places = [
    [process.env[variableOf(holder.id, key)] || undefined, "environment"],
    [own(secretsOf(holder), key), "secrets"],
    // Working from a secret in the shared file would be a reason to commit it.
    [isSecret ? undefined : own(holder.wanted.settings, key), "file"],
  ] as const;
  for (const [value, from] of places) if (value !== undefined) return [value, from];
  return null;
}

export function settingState(holder: Holder, declared: Setting): SettingState {
  const setting = asHeld(holder, declared);
  const [given, from] = lookUp(holder, setting.key, setting.sensitive) ?? [
    null,
    setting.default === null ? null : "default",
  ];
  const shown = (value: SettingValue | null, fault: string | null): SettingState => ({
    ...setting,
    value: setting.sensitive ? null : value,
    from,
    variable: variableOf(holder.id, setting.key),
    fault,
  });
  try {
    return shown(given === null ? setting.default : parseValue(holder.id, setting, given), null);
  } catch (error) {
    if (!isPlugportError(error)) throw error;
    return shown(given, error.hint);
  }
}

/** The values that a plugin runs with. Throws if one is missing or wrong. */
export function valuesOf(holder: Holder, settings: Setting[], project: string): Map<Setting, SettingValue> {
  const values = new Map<Setting, SettingValue>();
  const missing: string[] = [];
  for (const setting of settings.map((each) => asHeld(holder, each))) {
    const [given] = lookUp(holder, setting.key, setting.sensitive) ?? [];
    const value = given === undefined ? setting.default : parseValue(holder.id, setting, given);
    const isPath = setting.type === "file" || setting.type === "directory";
    const place = (path: string): string => resolve(project, expandHome(path));
    if (value === null && setting.required) missing.push(setting.key);
    else if (value !== null && isPath && value !== "")
      values.set(setting, Array.isArray(value) ? value.map(place) : place(String(value)));
    else if (value !== null) values.set(setting, value);
  }
  if (missing.length > 0) throw needsConfiguration(holder, missing);
  return values;
}

function needsConfiguration({ id, wanted, personal: { secrets } }: Holder, keys: string[]): PlugportError {
  const [key = ""] = keys;
  const withheld =
    secrets && secrets.origin !== originOf(wanted)
      ? ` Its secrets were given for ${secrets.origin}, which it no longer comes from.`
      : "";
  return new PlugportError(
    "needs-configuration",
    `${id} does not run until it has a value for ${keys.join(", ")}.${withheld}`,
    `Run \`plugport config ${id} ${shellWord(key)}\`, or set ${variableOf(id, key)}.`,
  );
}

/** Reads a value by its option's type. A secret is never repeated in the error. */
export function parseValue(id: string, setting: Setting, given: SettingValue): SettingValue {
  const { key, type, multiple, options, min, max, sensitive, required } = setting;
  function refuse(rule: string): never {
    const place = process.env[variableOf(id, key)] === given ? `, in ${variableOf(id, key)},` : "";
    const message = `The setting ${key} of ${id}${place} ${sensitive ? "has a wrong value" : `cannot be ${quote(given)}`}.`;
    throw new PlugportError("invalid-setting", message, `Give ${rule}.`);
  }

  function one(item: string): string | number | boolean {
    const text = item.trim();
    if (text.includes("\0") || (text === "" && required)) refuse("some text");
    const option =
      options.find((each) => each === text) ?? options.find((each) => each.toLowerCase() === text.toLowerCase());
    if (options.length > 0 && option === undefined) refuse(`one of ${options.join(", ")}`);
    if (type === "boolean") return TRUTHS.get(text.toLowerCase()) ?? refuse("true or false");
    if (type !== "number") return option ?? text;
    const number = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
    if (Number.isFinite(number) && number >= (min ?? -Infinity) && number <= (max ?? Infinity)) return number;
    return refuse(`a number${min === null ? "" : ` from ${min}`}${max === null ? "" : ` up to ${max}`}`);
  }

  if (!multiple) return Array.isArray(given) ? refuse("one value, not a list") : one(String(given));
  const items = Array.isArray(given) ? given : String(given).split(",");
  return items
    .filter((item) => items.length === 1 || item.trim() !== "")
    .map(one)
    .map(String);
}

function own(values: Record<string, SettingValue> = {}, key: string): SettingValue | undefined {
  return Object.hasOwn(values, key) ? values[key] : undefined;
}
