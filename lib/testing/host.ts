import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost, type Host, type HostOptions } from "../host/index.ts";
import { registryWith, trustedHost } from "./registry.ts";
import { guardOf, MANIFEST, within, type Files } from "./repository.ts";
import { scratch } from "./scratch.ts";

/** A registry with these plugins, and a trusted project that talks to it. */
export async function installing(plugins: Record<string, Files>, options: HostOptions = {}) {
  const registry = await registryWith(plugins);
  const host = await trustedHost(registry.url, options);
  return {
    ...registry,
    host,
    read: (name: string) => readFileSync(join(host.project, name), "utf8"),
    downloads: () => registry.requests.filter((path) => path.includes("/archives/")).length,
    release: (name: string, version: string, files: Files = {}, fields: object = {}) =>
      registry.publish(within(`plugins/${name}`, { [MANIFEST]: { name, version, ...fields }, ...files })),
  };
}

/** Another checkout of the project, on a machine that has never seen it. */
export async function cloneOf({ project }: Host, options: HostOptions = {}) {
  const home = options.home ?? scratch("home-");
  const clone = await createHost({ ...options, project: scratch("clone-"), home });
  pull({ project }, clone);
  return Object.assign(clone, { home });
}

export function pull(from: Pick<Host, "project">, to: Host) {
  cpSync(from.project, to.project, { recursive: true });
}

/** Edits the project file and the lockfile, as a pull might. */
export function replaceIn({ project }: Host, from: string, to: string) {
  for (const file of ["plugport.json", "plugport.lock"].map((name) => join(project, name)))
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(from, to));
}

export const sharedFilesOf = ({ project }: Host) =>
  ["plugport.json", "plugport.lock"].map((name) => readFileSync(join(project, name), "utf8"));

/** The names of the plugins whose releases are in the store. */
export function storeOf({ home }: { home: string }) {
  const store = join(home, "store");
  const visible = (folder: string) => readdirSync(folder).filter((name) => !/^\.|^node_modules$/.test(name));
  return existsSync(store)
    ? visible(store)
        .flatMap((slot) => visible(join(store, slot)))
        .toSorted()
    : [];
}

export const scriptSaying = (words: string) =>
  `printf '{"hookSpecificOutput":{"additionalContext":"%s"}}' "${words}"\n`;

/** The files of a plugin whose hook adds these words, which a shell expands, to the context. */
export const saysOf = (words: string): Files => ({
  ...guardOf(['sh "${CLAUDE_PLUGIN_ROOT}/say.sh"']),
  "say.sh": scriptSaying(words),
});

/** What the hooks that run now have to say. */
export async function heard(host: Host) {
  const runtime = await host.start();
  return (await runtime.emit("tool.before", {}).finally(() => runtime.close())).context;
}

export async function diagnosticsOf(host: Host) {
  const runtime = await host.start();
  await runtime.close();
  return runtime.diagnostics.map(({ code }) => code);
}

export const versionsOf = async (host: Host) => (await host.list()).map(({ name, version }) => `${name}@${version}`);

export const manifestOf = (name: string, fields: object = {}): Files => ({
  [MANIFEST]: { name, version: "1.0.0", ...fields },
});
