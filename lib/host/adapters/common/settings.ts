// The forms in which a plugin is handed its settings.
import type { Setting, SettingValue } from "../../../format/model.ts";
import { asVariable } from "../../install/settings/values.ts";

export const OPTION = "CLAUDE_PLUGIN_OPTION_";

export function settingsAsVariables(settings: Map<Setting, SettingValue>): Record<string, string> {
  return Object.fromEntries(Array.from(settings, ([{ key }, value]) => [OPTION + asVariable(key), String(value)]));
}

export function settingsByKey(settings: Map<Setting, SettingValue>): Record<string, SettingValue> {
  return Object.fromEntries(Array.from(settings, ([{ key }, value]) => [key, value]));
}
