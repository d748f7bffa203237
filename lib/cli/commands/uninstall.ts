import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { bold } from "../terminal.ts";

export async function uninstall(id: string, options: CommonOptions): Promise<void> {
  present(options, await (await createHost(options)).uninstall(id), (removed) => [["Uninstalled ", bold(removed.id)]]);
}
