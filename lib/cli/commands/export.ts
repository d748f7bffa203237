import { addCommand, CLIENT_IDS, installCommand } from "../../format/feed/clients.ts";
import { HOST_NAMES } from "../../format/host-wording.ts";
import { plural } from "../../format/text.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold, dim, styled, table } from "../terminal.ts";

export async function exportTo(folder: string, flags: HostFlags & { name?: string; offline?: boolean }): Promise<void> {
  const result = await withHost(flags, (host) =>
    host.export(folder, { name: flags.name, scope: flags.scope, offline: flags.offline }),
  );
  const { name, path, plugins, leftOut } = result;
  const [first] = plugins;
  present(flags, result, () => [
    ...table(
      plugins.map(({ id, version, needs }) => [
        bold(id),
        version,
        dim(needs.length > 0 ? `needs ${needs.join(", ")}` : ""),
      ]),
    ),
    ...leftOut.map(({ id, reason }) => [styled("yellow", "left out"), ` ${id}: ${reason}`]),
    [`Exported ${plural(plugins.length, "plugin")} to ${path}, as the marketplace `, bold(name), "."],
    ...(first ? CLIENT_IDS : []).flatMap((client) => [
      "",
      dim(HOST_NAMES[client]),
      `  ${addCommand(client, path)}`,
      `  ${installCommand(client, first?.name ?? "", name)}`,
    ]),
    ...(plugins.some(({ needs }) => needs.length > 0)
      ? ["", "Codex and Copilot CLI install no dependencies, so install what a plugin needs too."]
      : []),
  ]);
  // As `sync` does for a release that is revoked or against a policy.
  if (leftOut.some(({ code }) => code !== "not-for-clients")) process.exitCode = 1;
}
