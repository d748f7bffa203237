import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { switchesView } from "../views/configuration.ts";
import { scopeOf, titleOf } from "../views/plugin.ts";

export async function disable(id: string, names: string[], flags: HostFlags): Promise<void> {
  const { scope } = flags;
  if (names.length === 0)
    return present(flags, await withHost(flags, (host) => host.disable(id, { scope })), (plugin) => [
      ["Disabled ", titleOf(plugin), scopeOf(plugin)],
    ]);
  const components = Object.fromEntries(names.map((name) => [name, false]));
  present(flags, await withHost(flags, (host) => host.configure(id, { scope, components })), (plugin) => [
    [titleOf(plugin), scopeOf(plugin)],
    ...switchesView(plugin),
  ]);
}
