import { present, type CommonOptions } from "../command.ts";
import { openHost } from "../open-host.ts";
import { capabilitiesView, titleOf } from "../views/plugin.ts";

export async function enable(id: string, options: CommonOptions): Promise<void> {
  const plugin = await (await openHost(options)).enable(id);
  present(options, plugin, () => [["Enabled ", titleOf(plugin)], ...capabilitiesView(plugin.capabilities)]);
}
