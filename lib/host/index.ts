import { openWorkspace } from "./install/workspace.ts";
import { disablePlugin, enablePlugin, uninstallPlugin } from "./install/change-plugin.ts";
import { listPlugins, showPlugin } from "./install/describe-plugins.ts";
import { readState } from "./install/state.ts";
import { trustProject, untrustProject } from "./install/trust-project.ts";
import type { Host, HostOptions } from "./types.ts";

export { isPlugportError, PlugportError } from "../format/errors.ts";
export type { Capability, Components, Diagnostic } from "../format/model.ts";
export type * from "./types.ts";

/** Opens a project. Nothing is written, fetched or run until a method asks for it. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const workspace = await openWorkspace(options);
  return {
    project: workspace.project,
    trust: () => trustProject(workspace),
    untrust: () => untrustProject(workspace),
    isTrusted: async () => (await readState(workspace)).approved !== null,
    list: () => listPlugins(workspace),
    show: (id) => showPlugin(workspace, id),
    enable: (id) => enablePlugin(workspace, id),
    disable: (id) => disablePlugin(workspace, id),
    uninstall: (id) => uninstallPlugin(workspace, id),
    // Loaded on demand, since most programs do only one of these two.
    install: async (specs, { enable = false } = {}) =>
      (await import("./install/install-plugins.ts")).installPlugins(workspace, options, specs, enable),
    start: async () => (await import("./runtime/start-runtime.ts")).startRuntime(workspace),
  };
}
