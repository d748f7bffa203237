import type { Diagnostics } from "../diagnostics.ts";
import { nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { schemaProblems, type Validator } from "../json/schema-problems.ts";
import { quote } from "../text.ts";
import { COMPONENT_FIELDS } from "./fields.ts";
import type { Reading } from "./reading.ts";

const DECISIVE_FIELDS = ["", "format", "dependencies", ...COMPONENT_FIELDS];
const ENTRY_ONLY_KEYS = ["strict", "source"];

/** Checks an entry or a manifest. A fault is an error only where it leaves unclear what the plugin does. */
export function checkFields(
  validate: Validator,
  root: JsonNode,
  diagnostics: Diagnostics,
  alsoDecisive: string[] = [],
): void {
  for (const { code, field, message, hint, place } of schemaProblems(validate, root)) {
    if (code === "unknown-key" || code === "misspelt-key") {
      const advice =
        ENTRY_ONLY_KEYS.includes(field) && !alsoDecisive.includes("source")
          ? "Move it to the plugin's entry in marketplace.json."
          : hint;
      diagnostics.warn(code, message, advice, place);
      continue;
    }
    const decisive =
      alsoDecisive.includes(field) || (DECISIVE_FIELDS.includes(field) && (field === "" || root.get(field).exists));
    diagnostics.add(decisive ? "error" : "warning", code, message, hint, place);
  }
}

export function checkName({ name, diagnostics }: Reading, own: JsonNode): void {
  if (!own.text || nameKey(own.text) === nameKey(name)) return;
  const message = `The manifest says ${quote(own.text)}, but the entry's name ${quote(name)} counts.`;
  diagnostics.warn("name-mismatch", message, "Use one name in both.", own.place);
}
