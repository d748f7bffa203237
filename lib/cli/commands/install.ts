import { parseAssignments } from "../assignments.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { nextStepsView, pluginView } from "../views/plugin.ts";

export async function install(specs: string[], flags: HostFlags & { enable?: boolean; set?: string[] }): Promise<void> {
  const options = { scope: flags.scope, enable: flags.enable, settings: parseAssignments(flags.set) };
  present(flags, await withHost(flags, (host) => host.install(specs, options)), (plugins) => [
    ...plugins.flatMap((plugin) => pluginView("Installed ", plugin)),
    ...nextStepsView(plugins, true),
  ]);
}
