import { basename } from "node:path";
import { plural } from "../../format/text.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { dim, table } from "../terminal.ts";

export async function gc(flags: HostFlags & { dryRun?: boolean }): Promise<void> {
  const { dryRun } = flags;
  present(flags, await withHost(flags, (host) => host.gc({ dryRun })), ({ removed, bytes }) => [
    ...table(removed.map((each) => [each.name, dim(basename(each.path).slice(0, 8)), sizeOf(each.bytes)])),
    removed.length > 0
      ? `${dryRun ? "Would remove" : "Removed"} ${plural(removed.length, "folder")}, ${sizeOf(bytes)} in all.`
      : "Everything in the store is in use.",
  ]);
}

function sizeOf(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
