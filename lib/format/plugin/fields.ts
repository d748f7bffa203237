/** Fields that bring components into a plugin. */
export const COMPONENT_FIELDS = ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles"];

/**
 * The entry fields that change what a plugin does, and so are part of a release's hash.
 * Changing this list changes the hash of releases that people have locked.
 */
export const BEHAVIOUR_FIELDS = [
  ...COMPONENT_FIELDS,
  "workflows",
  "themes",
  "monitors",
  "experimental",
  "dependencies",
  "userConfig",
  "channels",
  "settings",
  "defaultEnabled",
  "strict",
];

/** Where a manifest may be, in order of precedence. */
export const MANIFEST_FILES = [
  ".kairo-plugin/plugin.json",
  ".claude-plugin/plugin.json",
  ".codex-plugin/plugin.json",
  ".cursor-plugin/plugin.json",
  ".github/plugin/plugin.json",
  ".plugin/plugin.json",
  "plugin.json",
];
