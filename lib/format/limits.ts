import { PlugportError } from "./errors.ts";
import { grouped } from "./text.ts";

const MIB = 1024 * 1024;

export const LIMITS = {
  marketplaceBytes: 32 * MIB,
  marketplaceEntries: 50_000,
  manifestBytes: MIB,
  frontMatterCharacters: 65_536,
  declaredCharacters: 16_000_000,
  nesting: 64,
  pluginBytes: 256 * MIB,
  pluginFiles: 20_000,
  fileBytes: 100 * MIB,
  fetchBytes: 2048 * MIB,
  fetchSeconds: 600,
  listingBytes: 256 * MIB,
  requestBytes: MIB,
} as const;

export type Limit = keyof typeof LIMITS;

const WORDING: Record<Limit, [rule: string, hint: string]> = {
  marketplaceBytes: ["a marketplace file may hold", "Split it into several marketplaces."],
  marketplaceEntries: ["a marketplace may list", "Split it into several marketplaces."],
  manifestBytes: ["a manifest may hold", "Move long text into files of its own."],
  frontMatterCharacters: ["front matter may hold", "Move long text into the file's body."],
  declaredCharacters: ["its components and capabilities may take", "Split it into several plugins."],
  nesting: ["nesting may reach", "Flatten it."],
  pluginBytes: ["a plugin may hold", "Move what the plugin does not need out of its folder."],
  pluginFiles: ["a plugin may hold", "Move what the plugin does not need out of its folder."],
  fileBytes: ["one file may hold", "Move the file out of the plugin's folder."],
  fetchBytes: ["a repository fetch may take", "Keep the marketplace in a smaller repository or branch."],
  fetchSeconds: ["a repository fetch may take", "Check that the git server answers, then try again."],
  listingBytes: ["a repository's list of files may take", "Keep the marketplace in a smaller repository or branch."],
  requestBytes: ["a request body may hold", "Send less in each request."],
};

const UNITS: Partial<Record<Limit, string>> = {
  marketplaceEntries: "entries",
  frontMatterCharacters: "characters",
  declaredCharacters: "characters",
  nesting: "levels",
  pluginFiles: "files",
  fetchSeconds: "seconds",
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
