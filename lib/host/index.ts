import { readState } from "./install/state/read-state.ts";
import { openWorkspace } from "./install/state/workspace.ts";
import type { Runtime } from "./runtime/types.ts";
import type { Host, HostOptions } from "./types.ts";

export { isPlugportError, PlugportError } from "../format/errors.ts";
export type {
  Capability,
  Components,
  Diagnostic,
  FileChange,
  Format,
  JsonObject,
  Setting,
  SettingValue,
  Trust,
} from "../format/model.ts";
export { ConsentError } from "./install/consent/consent-error.ts";
export type * from "./runtime/points.ts";
export type * from "./runtime/types.ts";
export type * from "./types.ts";

/** Opens a project. Nothing is written, fetched or run until a method asks for it, and each loads only its own code. */
export async function createHost(hostOptions: HostOptions = {}): Promise<Host> {
  const workspace = await openWorkspace(hostOptions);
  const trustStatus: Host["trustStatus"] = async () => {
    const { trusted } = await readState(workspace, "project");
    return trusted === null ? "unset" : trusted ? "yes" : "no";
  };
  const running = new Set<Runtime>();
  async function inEffect<T>(change: Promise<T>): Promise<T> {
    const result = await change;
    await Promise.all(Array.from(running, (runtime) => runtime.refresh()));
    return result;
  }
  return {
    project: workspace.project,
    trustStatus,
    isTrusted: async () => (await trustStatus()) === "yes",
    trust: async () => (await import("./install/actions/trust.ts")).trustProject(workspace),
    untrust: async () => inEffect((await import("./install/actions/trust.ts")).untrustProject(workspace)),
    install: async (specs, options = {}) =>
      (await import("./install/actions/install.ts")).installPlugins(workspace, specs, options),
    list: async (options = {}) => (await import("./install/actions/list.ts")).listPlugins(workspace, options),
    show: async (id, options = {}) => (await import("./install/actions/show.ts")).showPlugin(workspace, id, options),
    enable: async (id, options = {}) =>
      inEffect((await import("./install/actions/enable.ts")).enablePlugin(workspace, id, options)),
    disable: async (id, options = {}) =>
      inEffect((await import("./install/actions/withdraw.ts")).disablePlugin(workspace, id, options)),
    uninstall: async (id, options = {}) =>
      inEffect((await import("./install/actions/withdraw.ts")).uninstallPlugin(workspace, id, options)),
    configure: async (id, options) =>
      inEffect((await import("./install/actions/configure.ts")).configurePlugin(workspace, id, options)),
    update: async (id, options = {}) =>
      (await import("./install/actions/update.ts")).updatePlugins(workspace, id, options),
    diff: async (id, options = {}) => (await import("./install/actions/diff.ts")).diffPlugins(workspace, id, options),
    rollback: async (id, options = {}) =>
      (await import("./install/actions/rollback.ts")).rollbackPlugin(workspace, id, options),
    sync: async (options = {}) => (await import("./install/actions/sync.ts")).syncPlugins(workspace, options),
    doctor: async (options = {}) => (await import("./install/doctor/doctor.ts")).doctor(workspace, options),
    audit: async () => (await import("./install/actions/audit.ts")).auditPlugins(workspace),
    export: async (folder, options = {}) =>
      (await import("./install/export/export-plugins.ts")).exportPlugins(workspace, folder, options),
    gc: async (options = {}) => (await import("./install/actions/gc.ts")).collectGarbage(workspace, options),
    start: async (options = {}) =>
      (await import("./runtime/start-runtime.ts")).startRuntime(workspace, options, running),
  };
}
