import { text } from "node:stream/consumers";
import { PlugportError } from "../../format/errors.ts";
import type { PluginDetails, SettingChanges } from "../../host/index.ts";
import { findSetting } from "../../host/install/settings/change-settings.ts";
import { parseAssignments } from "../assignments.ts";
import { present } from "../command.ts";
import { askForSetting, withHost, type HostFlags } from "../open-host.ts";
import { settingsView } from "../views/configuration.ts";
import { headingOf } from "../views/plugin.ts";

export async function config(id: string, words: string[], flags: HostFlags & { unset?: string[] }): Promise<void> {
  const { scope } = flags;
  const shown = await withHost(flags, (host) => host.show(id, { scope }));
  const settings: SettingChanges = {
    ...Object.fromEntries((flags.unset ?? []).map((key) => [key, null])),
    ...parseAssignments(words.filter((word) => word.includes("="))),
    ...(await readValues(
      shown,
      words.filter((word) => !word.includes("=")),
    )),
  };
  const plugin =
    Object.keys(settings).length === 0
      ? shown
      : await withHost(flags, (host) => host.configure(id, { scope, settings }));
  present(flags, plugin.settings, () => [
    headingOf("", plugin),
    ...(plugin.settings.length > 0 ? settingsView(plugin) : ["It has no settings."]),
  ]);
}

/** From a prompt or a pipe, so that a secret stays out of the shell's history. */
async function readValues({ id, settings }: PluginDetails, keys: string[]): Promise<SettingChanges> {
  const { stdin } = process;
  const hint = "Write KEY=VALUE, or give one KEY and pipe its value in.";
  if (keys.length > 1) throw new PlugportError("invalid-setting", "More than one word has no equals sign.", hint);
  const values: SettingChanges = {};
  for (const setting of keys.map((key) => findSetting(id, settings, key))) {
    const value = stdin.isTTY ? await askForSetting(id, setting, null) : (await text(stdin)).trim();
    if (!value) throw new PlugportError("invalid-setting", `No value was given for ${setting.key}.`, hint);
    values[setting.key] = value;
  }
  return values;
}
