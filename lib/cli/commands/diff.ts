import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { changeView } from "../views/change.ts";
import { staysView } from "../views/moves.ts";

export async function diff(id: string | undefined, flags: HostFlags): Promise<void> {
  present(
    flags,
    await withHost(flags, (host) => host.diff(id, { scope: flags.scope })),
    ({ changes, stays, notices }) => [
      ...changes.flatMap((change, at) => [...(at > 0 ? [""] : []), ...changeView(change, "everything")]),
      ...staysView(stays),
      ...notices,
      ...(changes.length + stays.length + notices.length === 0 ? ["Nothing would change."] : []),
    ],
  );
}
