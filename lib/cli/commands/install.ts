import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { capabilitiesView, stateOf, titleOf } from "../views/plugin.ts";

export async function install(specs: string[], options: CommonOptions & { enable?: boolean }): Promise<void> {
  const host = await createHost(options);
  const plugins = await host.install(specs, { enable: options.enable });
  const off = plugins.filter(({ enabled, approved }) => !enabled || !approved);
  present(options, plugins, () => [
    ...plugins.flatMap((plugin) => [
      ["Installed ", titleOf(plugin), " ", stateOf(plugin)],
      ...capabilitiesView(plugin.capabilities),
    ]),
    ...(off.length > 0
      ? ["", "Nothing runs until you say so:", ...off.map(({ id }) => `  plugport enable ${id}`)]
      : []),
  ]);
}
