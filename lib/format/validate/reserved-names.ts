import type { Diagnostics, Place } from "../diagnostics.ts";
import { quote } from "../text.ts";

export const RESERVED_PREFIX = /^((claude|anthropics?)(-|$)|cc-plugin-)+/;

/** Claude Code installs such a plugin, but its own check fails. */
export function isReservedByClaude(name: string): boolean {
  return RESERVED_PREFIX.test(name) || /official-(claude|anthropic)|(claude|anthropic)-official/.test(name);
}

export function warnOfReserved(name: string, place: Place, diagnostics: Diagnostics): void {
  const message = `Claude Code's own check refuses the name ${quote(name)}, as it could pass for Anthropic's.`;
  diagnostics.warn("reserved-name", message, "Name the plugin for what it does.", place);
}
