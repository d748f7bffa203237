import type { ErrorObject } from "ajv";
import manifestSchema from "../../../public/schemas/plugin.json" with { type: "json" };
import type { Place } from "../diagnostics.ts";
import { didYouMean } from "../suggest.ts";
import { quote } from "../text.ts";
import type { JsonNode } from "./json-node.ts";

export interface Validator<T = unknown> {
  (value: unknown): value is T;
  errors?: ErrorObject[] | null;
}

export interface SchemaProblem {
  code: "misspelt-key" | "unknown-key" | "missing-field" | "invalid-field";
  /** The top-level key that the problem is under. */
  field: string;
  path: string[];
  message: string;
  hint: string;
  place: Place;
}

/** Ajv's errors, each with the value found, where it stands, and the schema's own words on what belongs there. */
export function schemaProblems(validate: Validator, root: JsonNode): SchemaProblem[] {
  if (validate(root.value)) return [];
  const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== "if" && keyword !== "propertyNames");
  return errors.map((error) => describe(error, root));
}

function describe(error: ErrorObject, root: JsonNode): SchemaProblem {
  const params: Record<string, unknown> = error.params;
  const unknownKey = params.unevaluatedProperty ?? params.additionalProperty;
  const named = unknownKey ?? params.missingProperty ?? error.propertyName;
  const keys = error.instancePath
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (typeof named === "string") keys.push(named);
  const node = keys.reduce((parent, key) => parent.get(Array.isArray(parent.value) ? Number(key) : key), root);
  const name = keys.length > 0 ? quote(keys.join(".")) : "The value";
  const description: unknown = error.parentSchema?.description;
  const common = {
    field: keys[0] ?? "",
    path: keys,
    place: node.place,
    hint: typeof description === "string" ? description : "Correct the value.",
  };

  if (typeof unknownKey === "string") {
    const guess = didYouMean(unknownKey, knownKeys(error), "");
    return {
      ...common,
      code: guess ? "misspelt-key" : "unknown-key",
      message: `${name} is not a known key.`,
      hint: guess || "Check its spelling, or remove it.",
      place: node.keyPlace,
    };
  }
  if (error.keyword === "required") return { ...common, code: "missing-field", message: `${name} is missing.` };
  const plainer: Record<string, string> = {
    type: `must be of type ${[params.type]
      .flat()
      .join(", ")
      .replace(/, (?=\w+$)/, " or ")}`,
    const: `must be ${quote(params.allowedValue)}`,
    enum: `must be one of ${[...new Set([params.allowedValues].flat().map(String))].join(", ")}`,
    pattern: "it is not in the right form",
  };
  const rule = plainer[error.keyword] ?? error.message;
  return {
    ...common,
    code: "invalid-field",
    message: `${name} is ${quote(error.propertyName ?? node.value)}, but ${rule}.`,
  };
}

/** Those that are not written already. Entries and manifests share most of theirs. */
function knownKeys({ parentSchema, data }: ErrorObject): string[] {
  const shared = String(parentSchema?.$ref).endsWith("#/$defs/fields") ? manifestSchema.$defs.fields.properties : {};
  return Object.keys({ ...shared, ...parentSchema?.properties }).filter((key) => !Object.hasOwn(Object(data), key));
}
