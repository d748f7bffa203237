import { join, resolve } from "node:path";
import { PlugportError } from "../format/errors.ts";
import { plugportHome } from "../sources/home.ts";
import { normalizeUrl } from "../sources/registry-address.ts";

export interface Config {
  /** Where Plugport itself is installed: its migrations, pages and bundled marketplace. */
  packageRoot: string;
  dataFolder: string;
  publicUrl: string | null;
  adminToken: string | null;
}

export function readConfig(packageRoot: string, dataFolder?: string): Config {
  const variable = (name: string): string | null => process.env[name]?.trim() || null;
  if (variable("PLUGPORT_DATABASE_URL")) {
    throw new PlugportError(
      "invalid-config",
      "PLUGPORT_DATABASE_URL is set, but this version keeps its data in SQLite only.",
      "Unset it.",
    );
  }
  const publicUrl = variable("PLUGPORT_URL");
  return {
    packageRoot,
    dataFolder: resolve(dataFolder ?? variable("PLUGPORT_DATA") ?? join(plugportHome(), "registry")),
    publicUrl: publicUrl && normalizeUrl(publicUrl),
    adminToken: variable("PLUGPORT_ADMIN_TOKEN"),
  };
}
