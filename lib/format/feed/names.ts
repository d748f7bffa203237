// The names that Claude Code, Codex and Copilot CLI all accept. One of them refuses a whole feed over any other.
import { sha256 } from "../digest.ts";

const PREFIX = "plugport-";
const LONGEST = 64;

/** Claude Code takes these from Anthropic alone, and they name it or its product. */
export const ANTHROPIC_NAMES = [
  "claude-code-marketplace",
  "claude-code-plugins",
  "claude-plugins-official",
  "claude-plugins-community",
  "claude-community",
  "claude-for-legal",
  "claude-for-financial-services",
  "claude-plugin-directory",
  "claude-tag-plugins",
  "first-party-plugins",
  "financial-services-plugins",
  "knowledge-work-plugins",
];

const RESERVED = new Set([
  ...ANTHROPIC_NAMES,
  ..."agent-skills anthropic-agent-skills anthropic-plugin-directory healthcare life-sciences".split(" "),
  ..."inline builtin skills-dir synced claude-plugin-test npm pip uv cargo github gh".split(" "),
  ..."awesome-copilot copilot-plugins".split(" "),
]);
const PASSES_FOR_VENDOR =
  /official-*(anthropic|claude)|(anthropic|claude)-*official|^(anthropic|claude)-*(marketplace|plugins)|^claudeai-|^openai-(api-curated|bundled|curated|primary)/;

/** What clients call a marketplace's feed. They store it, so a name that they accept must keep its answer. */
export function feedName(marketplace: string): string {
  if (!needsOtherName(marketplace)) return marketplace;
  if (isAccepted(PREFIX + marketplace)) return PREFIX + marketplace;
  const key = marketplace.toLowerCase();
  const words = key.replaceAll("official", "-").match(/[a-z0-9]+/g) ?? [];
  const plain = words.join("-").slice(0, 48).replace(/-$/, "");
  return `${PREFIX}${plain}-${sha256(key).slice(0, 6)}`;
}

export function isFeedPluginName(name: string): boolean {
  return name.length <= LONGEST && /^[a-z0-9-]+(\.[a-z0-9-]+)*$/i.test(name);
}

/** Claude Code finds a dependency's versions by these. Null where git allows no such tag. */
export function releaseTag(name: string, version: string): string | null {
  return version.endsWith(".lock") || name.includes("..") ? null : `${name}--v${version}`;
}

/** Also one that would take the place of another marketplace's feed. */
function needsOtherName(name: string): boolean {
  return !isAccepted(name) || (name.toLowerCase().startsWith(PREFIX) && needsOtherName(name.slice(PREFIX.length)));
}

function isAccepted(name: string): boolean {
  const key = name.toLowerCase();
  return /^[a-z0-9-]+$/.test(key) && key.length <= LONGEST && !RESERVED.has(key) && !PASSES_FOR_VENDOR.test(key);
}
