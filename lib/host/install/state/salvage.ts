// Reads a state file for all that is good in it. One bad record must not take the others, or the commands that mend it.
import { formatPlace, InputError, type Place } from "../../../format/diagnostics.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { parseJson } from "../../../format/json/parse-json.ts";
import { schemaProblems, type Validator } from "../../../format/json/schema-problems.ts";
import type { JsonObject } from "../../../format/model.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { decodeText, quote } from "../../../format/text.ts";

export interface Fault {
  /** The plugin whose record it is in, or null for the file as a whole. */
  id: string | null;
  code: string;
  message: string;
  hint: string;
}

export interface Salvaged<File> {
  /** With its good records only. */
  file: File;
  /** As it is written, bad records included. */
  raw: JsonObject;
  faults: Fault[];
  /** It holds nothing, as after a crash of the machine. */
  isBlank: boolean;
}

const CONFLICT = /^<{7} .*\r?\n([^]*?)(?:^\|{7} [^]*?)?^={7}\r?\n([^]*?)^>{7} .*$/gm;

/** `empty` stands in for a file that is missing or beyond reading. Unknown keys are kept, unless they look like slips for `recordKeys`. */
export function salvage<File extends object>(
  path: string,
  bytes: Uint8Array | null,
  validate: Validator<File>,
  empty: File,
  recordKeys: string[] = [],
): Salvaged<File> {
  const nothing = { file: empty, raw: {}, faults: [], isBlank: false };
  if (bytes === null) return nothing;
  const at = (place: Place, message: string): string => `${formatPlace(place)}: ${message.replace(path, "It")}`;
  let root: JsonNode;
  try {
    root = parseJson(bytes, path);
  } catch (error) {
    if (!isPlugportError(error)) throw error;
    const isBlank = /^[\s\0]*$/.test(decodeText(bytes));
    const message = isBlank ? `${path} is empty.` : at(error instanceof InputError ? error.place : {}, error.message);
    return { ...nothing, isBlank, faults: [{ id: null, code: error.code, message, hint: error.hint }] };
  }

  const raw = isObject(root.value) ? root.value : {};
  for (const [key, known] of Object.entries(empty)) {
    if (!key.endsWith("Version") || !(Number(raw[key]) > known)) continue;
    const message = `${path} has the ${key} ${quote(raw[key])}, which this Plugport cannot read.`;
    throw new PlugportError("newer-format", message, "Upgrade Plugport. The file was left as it is.");
  }
  const faults = schemaProblems(validate, root).map(({ code, message, hint, place, path: [field, id] }): Fault => ({
    id: field === "plugins" ? (id ?? null) : null,
    code,
    message: at(place, message),
    hint,
  }));
  const records = root.get("plugins").entries();
  const slipsIn = (node: JsonNode, known: string[], id: string | null): Fault[] =>
    node.entries().flatMap(([key, value]) => {
      const hint =
        known.includes(key) || /^([_#]|x-)/.test(key)
          ? ""
          : didYouMean(
              key,
              known.filter((each) => !node.get(each).exists),
              "",
            );
      return hint
        ? { id, code: "misspelt-key", message: at(value.keyPlace, `${quote(key)} is not a known key.`), hint }
        : [];
    });
  if (recordKeys.length > 0)
    faults.push(
      ...slipsIn(root, ["plugins", "policy"], null),
      ...records.flatMap(([id, record]) => slipsIn(record, recordKeys, id)),
    );
  const spellings = new Map<string, string>();
  for (const [id, record] of records) {
    const other = spellings.get(nameKey(id));
    spellings.set(nameKey(id), other ?? id);
    if (other === undefined) continue;
    const message = at(record.keyPlace, `${quote(id)} is the same plugin as ${quote(other)}.`);
    faults.push({ id, code: "duplicate-plugin", message, hint: "Keep one of the two." });
  }
  if (faults.length === 0) return { ...nothing, file: { ...empty, ...raw }, raw };

  const bad = new Set(faults.map(({ id }) => id));
  const plugins = Object.fromEntries(records.flatMap(([id, { value }]) => (bad.has(id) ? [] : [[id, value]])));
  const file = [
    { ...empty, ...raw, plugins },
    { ...empty, plugins },
  ].find((each) => validate(each));
  return { ...nothing, file: file ?? empty, raw, faults };
}

/** The two versions of a file in which git has left a merge conflict: ours, then theirs. */
export function sidesOfConflict(bytes: Uint8Array): Uint8Array[] {
  const text = decodeText(bytes);
  return /^<{7} /m.test(text) ? ["$1", "$2"].map((side) => Buffer.from(text.replaceAll(CONFLICT, side))) : [];
}
