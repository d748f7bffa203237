import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold, dim, table } from "../terminal.ts";
import { settingsView, switchesView } from "../views/configuration.ts";
import { capabilitiesView, headingOf } from "../views/plugin.ts";

export async function show(id: string, flags: HostFlags): Promise<void> {
  const plugin = await withHost(flags, (host) => host.show(id, { scope: flags.scope }));
  const facts = Object.entries({
    Needs: plugin.dependencies.join(", "),
    "Needed by": plugin.dependants.join(", "),
    Packages: plugin.packages.join(", "),
    Registry: plugin.registry,
    Origin: plugin.origin,
    Source: plugin.source,
    Release: plugin.release,
    Digest: plugin.digest,
    Rollback: plugin.previousVersion,
    Files: plugin.path,
  });
  present(flags, plugin, () => [
    headingOf("", plugin),
    ...(plugin.description ? [plugin.description] : []),
    "",
    ...switchesView(plugin),
    "",
    ...table(facts.flatMap(([label, value]) => (value ? [[dim(label), value]] : []))),
    ...(plugin.settings.length > 0 ? ["", bold("Settings"), ...settingsView(plugin)] : []),
    "",
    bold("What it runs"),
    ...capabilitiesView(plugin.capabilities, true),
  ]);
}
