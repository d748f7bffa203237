import { attempt } from "../../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Setting, SettingValue } from "../../../format/model.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { compareText, quote } from "../../../format/text.ts";
import type { HostOptions, SettingChanges } from "../../types.ts";
import { originOf } from "../state/origin.ts";
import type { LockedEntry } from "../state/state.ts";
import { asHeld, lookUp, parseValue, secretsOf } from "./values.ts";

type Values = Record<string, SettingValue> | undefined;

/** A secret goes to the user's own file, and any other value to the shared one. The user approves what they set. */
export function withSettings(entry: LockedEntry, declared: Setting[], changes: SettingChanges): LockedEntry {
  const { id, wanted, personal } = entry;
  const shared = new Map<string, SettingValue | null>();
  const secret = new Map<string, SettingValue | null>();
  for (const [typed, given] of Object.entries(changes)) {
    const isLeftOver = given === null && lookUp(entry, typed) !== null;
    const setting = isLeftOver ? null : asHeld(entry, findSetting(id, declared, typed));
    const value = setting && given !== null ? parseValue(id, setting, given) : null;
    shared.set(setting?.key ?? typed, setting?.sensitive ? null : value);
    secret.set(setting?.key ?? typed, setting?.sensitive ? value : null);
  }
  if (shared.size === 0) return entry;
  const { approval } = personal;
  const values = merged(secretsOf(entry), secret);
  return {
    ...entry,
    wanted: { ...wanted, settings: merged(wanted.settings, shared) },
    personal: {
      ...personal,
      secrets: values
        ? { origin: originOf(wanted), values }
        : personal.secrets?.origin === originOf(wanted)
          ? undefined
          : personal.secrets,
      approval: approval && {
        ...approval,
        wanted: { ...approval.wanted, settings: merged(approval.wanted.settings, shared) },
      },
    },
  };
}

/** Asks for each required value that no place gives, until the answer is right or the user skips it. */
export async function withAnswers(
  entry: LockedEntry,
  declared: Setting[],
  ask: HostOptions["askSetting"],
): Promise<LockedEntry> {
  let answered = entry;
  for (const setting of declared) {
    if (!ask || !setting.required || setting.default !== null || lookUp(entry, setting.key, setting.sensitive))
      continue;
    for (let answer = await ask(entry.id, setting, null); answer !== null;) {
      const [before, given] = [answered, answer];
      const outcome = await attempt(() => withSettings(before, declared, { [setting.key]: given }));
      if (!isPlugportError(outcome)) answered = outcome;
      answer = isPlugportError(outcome) ? await ask(entry.id, setting, outcome.hint) : null;
    }
  }
  return answered;
}

export function findSetting(id: string, declared: Setting[], typed: string): Setting {
  const setting =
    declared.find(({ key }) => key === typed.trim()) ?? declared.find(({ key }) => nameKey(key) === nameKey(typed));
  if (setting) return setting;
  throw unknownSetting(id, typed, declared);
}

export function unknownSetting(id: string, typed: string, declared: Setting[]): PlugportError {
  const keys = declared.map(({ key }) => key);
  const hint = keys.length > 0 ? didYouMean(typed, keys, `Its settings are ${keys.join(", ")}.`) : "It declares none.";
  return new PlugportError("unknown-setting", `${id} has no setting ${quote(typed)}.`, hint);
}

function merged(values: Values, changes: Map<string, SettingValue | null>): Values {
  const all = [...new Map([...Object.entries(values ?? {}), ...changes])].toSorted(([a], [b]) => compareText(a, b));
  const kept = all.flatMap(([key, value]) => (value === null ? [] : [[key, value] as const]));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
