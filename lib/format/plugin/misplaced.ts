import { posix } from "node:path";
import { CLAUDE_MARKETPLACE } from "../marketplace/locations.ts";
import { quote } from "../text.ts";
import { joinPath } from "../tree/paths.ts";
import type { Reading } from "./reading.ts";

const AT_ROOT = ["skills", "commands", "agents", "hooks", ".mcp.json"];

/** Warns of components in the places where people put them by mistake, unless something was read from there. */
export function warnOfMisplaced(reading: Reading, filesRead: string[]): void {
  const folder = posix.dirname(reading.manifest.file);
  const mistakes = new Map(folder === "." ? [] : AT_ROOT.map((name) => [joinPath(folder, name), name]));
  // Copilot loads it, and with no manifest only the marketplace says which host is meant.
  if (reading.file("hooks.json") && (reading.manifest.exists || reading.entry.place.file?.endsWith(CLAUDE_MARKETPLACE)))
    mistakes.set("hooks.json", "hooks/hooks.json");
  for (const [wrong, right] of mistakes) {
    const exists = reading.file(wrong) ?? reading.children(wrong)[0];
    if (!exists || filesRead.some((file) => `${file}/`.startsWith(`${wrong}/`))) continue;
    const hint = `Move it to ${right} in the plugin's own folder.`;
    reading.diagnostics.warn("misplaced", `${quote(wrong)} is not loaded from there.`, hint, reading.placeOf(wrong));
  }
}
