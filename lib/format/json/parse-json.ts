import { printParseErrorCode, visit } from "jsonc-parser";
import { InputError } from "../diagnostics.ts";
import { enforceLimit } from "../limits.ts";
import { decodeText, quote } from "../text.ts";
import { JsonNode, type JsonOrigin } from "./json-node.ts";
import { indexPlaces } from "./places.ts";

const CAUSES: [sign: RegExp, hint: string][] = [
  [/^<{7} /m, "Resolve the merge conflict in it."],
  [
    /^[\w./-]{1,300}\.json\s?$/,
    "It is a link that was committed as a plain file. Commit the link itself, or a copy of its target.",
  ],
];

/** Parses strict JSON. Positions cost a second, slower pass, so they are worked out only when asked for. */
export function parseJson(bytes: Uint8Array, file: string, shownAs = file): JsonNode {
  const text = decodeText(bytes);
  const keys = checkShape(text, shownAs);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw syntaxError(text, shownAs);
  }
  let placeOf: JsonOrigin["place"] | undefined;
  return new JsonNode(value, {
    file,
    written: { text, keys },
    place: (path, ofKey) => (placeOf ??= indexPlaces(text, shownAs))(path, ofKey),
  });
}

/** Comes before parsing, since a few megabytes of brackets would take gigabytes as objects. Counts the keys. */
function checkShape(text: string, file: string): number {
  let [depth, values, keys] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      while (++at < text.length && text[at] !== '"') if (text[at] === "\\") at++;
    } else if (character === "{" || character === "[") {
      enforceLimit("nesting", ++depth, file);
      enforceLimit("jsonValues", ++values, file);
    } else if (character === ",") enforceLimit("jsonValues", ++values, file);
    else if ((character === "}" || character === "]") && depth > 0) depth--;
    else if (character === ":") keys++;
  }
  return keys;
}

function syntaxError(text: string, file: string): unknown {
  const invalid = (reason: string, line: number, column: number, found?: string): InputError =>
    new InputError(
      "invalid-json",
      `${file} is not valid JSON: ${reason}.`,
      CAUSES.find(([sign]) => sign.test(text))?.[1] ??
        "Write plain JSON, with double quotes and no comments or trailing commas, and save it as UTF-8.",
      { file, line: line + 1, column: column + 1, ...(found && { found }) },
    );
  try {
    visit(
      text,
      {
        onError(code, offset, length, line, column) {
          const words = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
          const found = text.slice(offset, offset + Math.min(length, 20));
          throw invalid(`${words.toLowerCase()} at ${found ? quote(found) : "the end"}`, line, column, found);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    return error;
  }
  return invalid("it holds a character that JSON does not allow", 0, 0);
}
