import type { Diagnostics } from "../diagnostics.ts";
import type { JsonNode } from "../json/json-node.ts";
import { schemaProblems, type Validator } from "../json/schema-problems.ts";
import { COMPONENT_FIELDS } from "./fields.ts";

const DECISIVE_FIELDS = ["", "format", "dependencies", ...COMPONENT_FIELDS];
const ENTRY_ONLY_KEYS = ["strict", "source"];

/** Checks an entry or a manifest. A fault is an error only where it leaves unclear what the plugin does. */
export function checkFields(
  validate: Validator,
  root: JsonNode,
  diagnostics: Diagnostics,
  alsoDecisive: string[] = [],
): void {
  for (const { code, field, message, hint, node } of schemaProblems(validate, root)) {
    if (code === "unknown-key") {
      const advice = ENTRY_ONLY_KEYS.includes(field) ? "Move it to the plugin's entry in marketplace.json." : hint;
      diagnostics.warn(code, message, advice, node.place);
      continue;
    }
    const decisive =
      alsoDecisive.includes(field) || (DECISIVE_FIELDS.includes(field) && (field === "" || root.get(field).exists));
    diagnostics.add(decisive ? "error" : "warning", code, message, hint, node.place);
  }
}
