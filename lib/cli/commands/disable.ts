import { present, type CommonOptions } from "../command.ts";
import { openHost } from "../open-host.ts";
import { titleOf } from "../views/plugin.ts";

export async function disable(id: string, options: CommonOptions): Promise<void> {
  present(options, await (await openHost(options)).disable(id), (plugin) => [["Disabled ", titleOf(plugin)]]);
}
