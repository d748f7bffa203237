import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { movesView } from "../views/moves.ts";

export async function rollback(id: string, flags: HostFlags): Promise<void> {
  present(flags, await withHost(flags, (host) => host.rollback(id, { scope: flags.scope })), (moves) =>
    movesView(moves, "Rolled back"),
  );
}
