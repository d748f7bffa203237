import { plural } from "../../format/text.ts";
import { present } from "../command.ts";
import { offerTrust, withHost, type HostFlags } from "../open-host.ts";
import { bold, styled } from "../terminal.ts";
import { movesView } from "../views/moves.ts";
import { nextStepsView } from "../views/plugin.ts";

export function sync(flags: HostFlags & { frozen?: boolean; offline?: boolean }): Promise<void> {
  const { scope, frozen, offline } = flags;
  return withHost(flags, async (host) => {
    const result = await host.sync({ scope, frozen, offline });
    const isWaiting = result.plugins.some(({ enabled, approved }) => enabled && !approved);
    const isTrusted = !isWaiting || (await offerTrust(host));
    const plugins = isWaiting && isTrusted ? (await host.sync({ scope, frozen, offline })).plugins : result.plugins;
    const moved = new Set(result.moves.map(({ id }) => id));
    present(flags, result, () => [
      ...result.restored.filter((id) => !moved.has(id)).map((id) => ["Restored ", bold(id)]),
      ...movesView(result.moves),
      ...result.notices.map((notice) => styled("yellow", notice)),
      plugins.length > 0
        ? `${plural(plugins.length, "plugin matches", "plugins match")} the lockfile.`
        : "No plugin is installed.",
      ...nextStepsView(plugins, false, isTrusted),
    ]);
  });
}
