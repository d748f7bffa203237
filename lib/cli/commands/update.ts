import { present } from "../command.ts";
import { hasWarned, withHost, type HostFlags } from "../open-host.ts";
import { movesView, staysView } from "../views/moves.ts";
import { nextStepsView } from "../views/plugin.ts";

export function update(id: string | undefined, flags: HostFlags & { latest?: boolean }): Promise<void> {
  return withHost(flags, async (host) => {
    const result = await host.update(id, { scope: flags.scope, latest: flags.latest });
    const { moves, stays } = result;
    if (id !== undefined && stays.some(({ reason }) => reason === "unlisted")) process.exitCode = 1;
    const installed = flags.json ? [] : await host.list({ all: true, scope: flags.scope });
    const moved = new Set(moves.map((move) => `${move.scope} ${move.id}`));
    const leavesUser = id === undefined && new Set(installed.map(({ scope }) => scope)).size > 1;
    present(flags, result, () => [
      ...movesView(moves),
      ...staysView(stays),
      ...(moves.length + stays.length > 0
        ? []
        : [hasWarned() ? "Nothing was changed." : installed.length > 0 ? "Up to date." : "No plugin is installed."]),
      ...(leavesUser ? ["Your user scope was not checked: run `plugport update --scope user`."] : []),
      ...nextStepsView(installed.filter((plugin) => moved.has(`${plugin.scope} ${plugin.id}`))),
    ]);
  });
}
