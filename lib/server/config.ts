import { lookup } from "node:dns/promises";
import { join, resolve } from "node:path";
import { PlugportError } from "../format/errors.ts";
import { hideLogin } from "../format/source.ts";
import { quote } from "../format/text.ts";
import { plugportHome } from "../sources/home.ts";
import type { SourcePolicy } from "../sources/policy/source-policy.ts";
import { normalizeUrl } from "../sources/registry-address.ts";

export interface Config {
  /** Where Plugport itself is installed: its migrations, pages and bundled marketplace. */
  packageRoot: string;
  dataFolder: string;
  publicUrl: string | null;
  adminToken: string | null;
  sourcePolicy: SourcePolicy;
  pollSeconds: number;
}

const POLL_SECONDS = 300;
const HOST = /^((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/;
const OWNER = /^(npm:(\*|@?[\w.~-]+(\/[\w.~-]+)?)|[\w.-]+(:\d+)?(\/[\w.~-]+)*)$/;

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
  const pollSeconds = Number(variable("PLUGPORT_POLL_SECONDS") ?? POLL_SECONDS);
  if (!(pollSeconds >= 0))
    throw invalid(
      "PLUGPORT_POLL_SECONDS",
      variable("PLUGPORT_POLL_SECONDS"),
      "Give a number of seconds, or 0 for never.",
    );
  const list = (name: string, form: RegExp, hint: string): string[] =>
    (
      variable(name)
        ?.toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean) ?? []
    ).map((typed) => {
      const item = typed.replace(/^\w+:\/\/|(\.git)?\/*$/g, "");
      if (form.test(item)) return item;
      throw invalid(name, typed, hint);
    });
  return {
    packageRoot,
    dataFolder: resolve(dataFolder ?? variable("PLUGPORT_DATA") ?? join(plugportHome(), "registry")),
    publicUrl: publicUrl && normalizeUrl(publicUrl),
    adminToken: variable("PLUGPORT_ADMIN_TOKEN"),
    sourcePolicy: {
      hosts: list(
        "PLUGPORT_ALLOW_HOSTS",
        HOST,
        "List hosts such as git.corp.example, 10.0.0.5:3000, [fd00::1] or *.corp.example.",
      ),
      owners: list("PLUGPORT_PRIVATE_OWNERS", OWNER, "List owners such as github.com/acme or npm:@acme."),
      lookup: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
    },
    pollSeconds,
  };
}

function invalid(name: string, value: string | null, hint: string): PlugportError {
  return new PlugportError(
    "invalid-config",
    `${name} holds ${quote(hideLogin(value ?? ""))}, which cannot be read.`,
    hint,
  );
}
