import type { Host } from "../../host/index.ts";
import { parseAssignments } from "../assignments.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { nextStepsView, pluginView } from "../views/plugin.ts";
import { switchesView } from "../views/configuration.ts";

export async function enable(
  id: string,
  names: string[],
  flags: HostFlags & { set?: string[]; only?: boolean },
): Promise<void> {
  const { scope } = flags;
  const { plugin, details } = await withHost(flags, async (host) => {
    const others = flags.only ? await kindsOf(host, id, names, flags) : [];
    const components = Object.fromEntries([
      ...others.map((kind) => [`${kind}:*`, false]),
      ...names.map((name) => [name, true]),
    ]);
    const enabled = await host.enable(id, { scope, components, settings: parseAssignments(flags.set) });
    return { plugin: enabled, details: names.length > 0 ? await host.show(enabled.id, enabled) : null };
  });
  const all = [...plugin.dependencies, plugin];
  present(flags, plugin, () => [
    ...all.flatMap((each) => pluginView("Enabled ", each)),
    ...(details ? ["", ...switchesView(details)] : []),
    ...nextStepsView(all),
  ]);
}

async function kindsOf(host: Host, id: string, names: string[], { scope }: HostFlags): Promise<string[]> {
  const { findComponent } = await import("../../host/install/settings/components.ts");
  const plugin = await host.show(id, { scope });
  return names.map((name) => findComponent(plugin.id, Object.keys(plugin.switches), name).split(":")[0] ?? "");
}
