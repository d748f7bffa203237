import { PlugportError } from "./errors.ts";
import { grouped } from "./text.ts";

const MIB = 1024 * 1024;

export const LIMITS = {
  marketplaceBytes: 32 * MIB,
  marketplaceEntries: 50_000,
  collectionEntries: 1000,
  manifestBytes: MIB,
  frontMatterCharacters: 65_536,
  declaredCharacters: 16_000_000,
  nesting: 64,
  jsonValues: 2_000_000,
  pluginBytes: 256 * MIB,
  pluginFiles: 20_000,
  fileBytes: 100 * MIB,
  fetchBytes: 2048 * MIB,
  fetchSeconds: 600,
  listingBytes: 16 * MIB,
  packageListBytes: 64 * MIB,
  historyCommits: 5000,
  requestBytes: MIB,
  resolverSteps: 100_000,
} as const;

/** History is cut short, not refused. */
export type Limit = Exclude<keyof typeof LIMITS, "historyCommits">;

const WORDING: Record<Limit, [rule: string, hint: string]> = {
  marketplaceBytes: ["a marketplace file may hold", "Split it into several marketplaces."],
  marketplaceEntries: ["a marketplace may list", "Split it into several marketplaces."],
  collectionEntries: ["a collection may list", "Split it into several collections."],
  manifestBytes: ["a manifest may hold", "Move long text into files of its own."],
  frontMatterCharacters: ["front matter may hold", "Move long text into the file's body."],
  declaredCharacters: ["its components and capabilities may take", "Split it into several plugins."],
  nesting: ["nesting may reach", "Flatten it."],
  jsonValues: ["a JSON file may hold", "Split it into several files."],
  pluginBytes: ["a plugin may hold", "Move what the plugin does not need out of its folder."],
  pluginFiles: ["a plugin may hold", "Move what the plugin does not need out of its folder."],
  fileBytes: ["one file may hold", "Move the file out of the plugin's folder."],
  fetchBytes: ["a repository fetch may take", "Use a smaller repository or branch."],
  fetchSeconds: ["a repository fetch may take", "Check that the server answers, then try again."],
  listingBytes: [
    "git's list of one folder, or of a repository's refs, may take",
    "Use a smaller repository or folder.",
  ],
  packageListBytes: ["an npm package's list of versions may take", "Publish the plugin as a package of its own."],
  requestBytes: ["a request body may hold", "Send less in each request."],
  resolverSteps: ["the search may take", "Name exact versions for some of the plugins."],
};

const UNITS: Partial<Record<Limit, string>> = {
  marketplaceEntries: "entries",
  collectionEntries: "entries",
  frontMatterCharacters: "characters",
  declaredCharacters: "characters",
  nesting: "levels",
  jsonValues: "values",
  pluginFiles: "files",
  fetchSeconds: "seconds",
  resolverSteps: "steps",
};

export function limitError(limit: Limit, subject: string): PlugportError {
  const [rule, hint] = WORDING[limit];
  const unit = UNITS[limit];
  const amount = grouped(unit ? LIMITS[limit] : LIMITS[limit] / MIB);
  return new PlugportError("limit-exceeded", `${subject} is over the limit: ${rule} ${amount} ${unit ?? "MiB"}.`, hint);
}

export function enforceLimit(limit: Limit, amount: number, subject: string): void {
  if (amount > LIMITS[limit]) throw limitError(limit, subject);
}

/** Passes a stream on, and ends it as soon as it is over the limit. `allowance` is for bytes that do not count. */
export function withinLimit(
  limit: Limit,
  subject: string,
  allowance = 0,
): (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array> {
  return async function* (chunks) {
    let size = -allowance;
    for await (const chunk of chunks) {
      enforceLimit(limit, (size += chunk.length), subject);
      yield chunk;
    }
  };
}
