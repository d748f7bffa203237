import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold, dim } from "../terminal.ts";

export async function uninstall(id: string, flags: HostFlags): Promise<void> {
  present(flags, await withHost(flags, (host) => host.uninstall(id, { scope: flags.scope })), (removed) => [
    ["Uninstalled ", bold(removed.id)],
    ...removed.dependencies.map((dependency) => ["Uninstalled ", bold(dependency), dim(", which nothing else needs")]),
  ]);
}
