import type { Configuration, PluginDetails } from "../../types.ts";
import { refuseDiscovered } from "../discovery/manage.ts";
import { refuseIfRequired } from "../policy/gate.ts";
import { withSettings } from "../settings/change-settings.ts";
import { withSwitches } from "../settings/components.ts";
import { changePlugin } from "../state/change-plugin.ts";
import { locatePlugin, requireLocked } from "../state/find-plugin.ts";
import { put } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { detailsOf, readInstalled } from "./show.ts";

export async function configurePlugin(
  workspace: Workspace,
  typed: string,
  configuration: Configuration,
): Promise<PluginDetails> {
  const { settings = {}, components = {} } = configuration;
  await refuseDiscovered(workspace, typed, configuration.scope, "configure");
  const found = await locatePlugin(workspace, typed, configuration.scope);
  const loaded = await readInstalled(workspace.home, found.state, requireLocked(found.entry));
  return changePlugin(workspace, found.entry.id, { scope: found.state.scope }, (state, entry) => {
    if (Object.values(components).includes(false))
      refuseIfRequired(workspace.home, state, entry, "switch its components off");
    const changed = withSwitches(
      withSettings(requireLocked(entry), loaded.plugin.settings, settings),
      loaded.plugin.components,
      components,
    );
    put(state.plugins, changed);
    return detailsOf(workspace.home, state, changed, loaded);
  });
}
