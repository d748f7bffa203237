import { lookup } from "node:dns/promises";
import { join, resolve } from "node:path";
import { PlugportError } from "../format/errors.ts";
import type { Settings } from "../registry/registry.ts";
import { plugportHome } from "../sources/home.ts";
import { locationOf } from "../sources/policy/source-policy.ts";
import { normalizeUrl } from "../sources/registry-address.ts";
import { readAccountSettings } from "./account-config.ts";
import { invalid, number, variable, words } from "./variables.ts";

export interface Config {
  /** Where Plugport itself is installed: its migrations, pages and bundled marketplace. */
  packageRoot: string;
  dataFolder: string;
  adminToken: string | null;
  /** In place of the database's own. */
  secret: string | null;
  settings: Settings;
}

const POLL_SECONDS = 300;
const HOST = /^((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/;
const OWNER = /^(npm:(\*|@?[\w.~-]+(\/[\w.~-]+)?)|[\w.-]+(:\d+)?(\/[\w.~-]+)*)$/;

export function readConfig(packageRoot: string, dataFolder?: string): Config {
  if (variable("PLUGPORT_DATABASE_URL")) {
    throw new PlugportError(
      "invalid-config",
      "PLUGPORT_DATABASE_URL is set, but this version keeps its data in SQLite only.",
      "Unset it.",
    );
  }
  const publicUrl = variable("PLUGPORT_URL");
  const secret = variable("PLUGPORT_SECRET");
  if (secret !== null && secret.length < 32)
    throw new PlugportError("invalid-config", "PLUGPORT_SECRET is too short.", "Give 32 random characters or more.");
  const accounts = readAccountSettings();
  // An Enterprise server is often on a private network.
  const forge = locationOf(accounts.github.url);
  const forgeHosts = forge && forge.hostname !== "github.com" ? [`${forge.hostname}:${forge.port}`] : [];
  const hostsHint = "List hosts such as git.corp.example, 10.0.0.5:3000, [fd00::1] or *.corp.example.";
  const publishHosts = [...list("PLUGPORT_PUBLISH_HOSTS", HOST, hostsHint), ...forgeHosts];
  return {
    packageRoot,
    dataFolder: resolve(dataFolder ?? variable("PLUGPORT_DATA") ?? join(plugportHome(), "registry")),
    adminToken: variable("PLUGPORT_ADMIN_TOKEN"),
    secret,
    settings: {
      ...accounts,
      publicUrl: publicUrl && normalizeUrl(publicUrl),
      pollSeconds: number("PLUGPORT_POLL_SECONDS", POLL_SECONDS, "Give a number of seconds, or 0 for never."),
      publishHosts,
      sourcePolicy: {
        hosts: [...list("PLUGPORT_ALLOW_HOSTS", HOST, hostsHint), ...publishHosts],
        owners: list("PLUGPORT_PRIVATE_OWNERS", OWNER, "List owners such as github.com/acme or npm:@acme."),
        lookup: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
      },
    },
  };
}

function list(name: string, form: RegExp, hint: string): string[] {
  return words(name).map((typed) => {
    const item = typed.replace(/^\w+:\/\/|(\.git)?\/*$/g, "");
    if (form.test(item)) return item;
    throw invalid(name, typed, hint);
  });
}
