import { plural } from "../../format/text.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold, dim, table } from "../terminal.ts";
import { nextStepsView, notesOf, stateOf } from "../views/plugin.ts";

export function list(flags: HostFlags & { all?: boolean }): Promise<void> {
  return withHost(flags, async (host) => {
    const all = await host.list({ all: true, scope: flags.scope });
    const plugins = flags.all === true || flags.scope ? all : all.filter(({ scope }) => scope === "project");
    const hidden = all.length - plugins.length;
    const isTrusted =
      plugins.every(({ scope, enabled, approved }) => scope === "user" || approved || !enabled) ||
      (await host.isTrusted());
    const where = flags.scope === "user" ? "your user scope" : host.project;
    present(flags, plugins, () => [
      ...table(plugins.map((plugin) => [bold(plugin.id), plugin.version, stateOf(plugin), notesOf(plugin)])),
      ...(plugins.length === 0 ? [`No plugin is installed in ${where}. Find one with \`plugport search WORDS\`.`] : []),
      ...(hidden > 0 ? [dim(`Your user scope has ${plural(hidden, "plugin")}, which --all shows.`)] : []),
      ...nextStepsView(plugins, false, isTrusted),
    ]);
  });
}
