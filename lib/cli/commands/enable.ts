import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { capabilitiesView, titleOf } from "../views/plugin.ts";

export async function enable(id: string, options: CommonOptions): Promise<void> {
  const plugin = await (await createHost(options)).enable(id);
  present(options, plugin, () => [["Enabled ", titleOf(plugin)], ...capabilitiesView(plugin.capabilities)]);
}
