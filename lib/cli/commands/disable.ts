import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { titleOf } from "../views/plugin.ts";

export async function disable(id: string, options: CommonOptions): Promise<void> {
  present(options, await (await createHost(options)).disable(id), (plugin) => [["Disabled ", titleOf(plugin)]]);
}
