import { present, type CommonOptions } from "../command.ts";
import { openHost } from "../open-host.ts";
import { bold } from "../terminal.ts";

export async function uninstall(id: string, options: CommonOptions): Promise<void> {
  present(options, await (await openHost(options)).uninstall(id), (removed) => [["Uninstalled ", bold(removed.id)]]);
}
