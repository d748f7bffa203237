import { Diagnostics } from "../../../format/diagnostics.ts";
import { PlugportError } from "../../../format/errors.ts";
import { splitId } from "../../../format/identity.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import { ENTRY_FILE } from "../../../format/marketplace/locations.ts";
import type { PinnedRelease } from "../../../format/model.ts";
import { readPlugin } from "../../../format/plugin/read-plugin.ts";
import { digestOf, type PluginFiles } from "../../../format/tree/files.ts";
import { addsUp } from "./adds-up.ts";
import type { Loaded } from "./loaded.ts";

/**
 * Reads the plugin from files, if they are the release that is pinned, and gives null if they are not.
 * What it runs comes from this reading, never from what a registry or a lockfile says.
 */
export function verifyRelease(id: string, pinned: PinnedRelease, files: PluginFiles): Loaded | null {
  const { digest, release, declaredVersion, format } = pinned;
  if (digestOf(files) !== digest || !addsUp(pinned)) return null;

  const diagnostics = new Diagnostics();
  const entry = JsonNode.of({ ...pinned.entry, version: declaredVersion }, ENTRY_FILE);
  const plugin = readPlugin({ name: splitId(id).name, files, entry, folder: "", diagnostics }, format);
  const fault = diagnostics.list.find(({ severity }) => severity === "error");
  if (fault) throw new PlugportError(fault.code, `${id} cannot be read: ${fault.message}`, fault.hint);
  return plugin?.release === release ? { plugin, files, warnings: diagnostics.list } : null;
}
