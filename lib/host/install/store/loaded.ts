import type { Diagnostic } from "../../../format/model.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import type { PluginFiles } from "../../../format/tree/files.ts";

/** A plugin as its own files describe it. It holds their bytes, so it is kept no longer than one step needs it. */
export interface Loaded {
  plugin: Plugin;
  files: PluginFiles;
  warnings: Diagnostic[];
}

/** The warnings about links and submodules that are in its folder and not among its files. */
export function leftOutOf({ warnings }: Loaded): Diagnostic[] {
  return warnings.filter(({ code }) => /^(link-|submodule$|too-many$)/.test(code));
}
