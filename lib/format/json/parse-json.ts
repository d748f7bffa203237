import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type Node } from "jsonc-parser";
import { InputError, type Place } from "../diagnostics.ts";
import { enforceLimit } from "../limits.ts";
import { decodeText, quote } from "../text.ts";
import { JsonNode, type JsonPath } from "./json-node.ts";

/** Parses strict JSON. Positions cost a second, slower parse, so they are worked out only when asked for. */
export function parseJson(bytes: Uint8Array, file: string, shownAs = file): JsonNode {
  const text = decodeText(bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw syntaxError(text, shownAs);
  }
  checkNesting(value, shownAs, 1);
  let placeOf: ((path: JsonPath) => Place) | undefined;
  return new JsonNode(value, { file, place: (path) => (placeOf ??= indexPlaces(text, shownAs))(path) });
}

function checkNesting(value: unknown, file: string, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  enforceLimit("nesting", depth, file);
  for (const child of Object.values(value)) checkNesting(child, file, depth + 1);
}

function syntaxError(text: string, file: string): unknown {
  const invalid = (reason: string, line: number, column: number): InputError =>
    new InputError(
      "invalid-json",
      `${file} is not valid JSON: ${reason}.`,
      /^<{7} /m.test(text)
        ? "Resolve the merge conflict in it."
        : "Write plain JSON, with double quotes and no comments or trailing commas, and save it as UTF-8.",
      { file, line: line + 1, column: column + 1 },
    );
  let depth = 0;
  const enter = (): void => enforceLimit("nesting", ++depth, file);
  const leave = (): void => {
    depth--;
  };
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onError(code, offset, length, line, column) {
          const words = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
          const found = length ? quote(text.slice(offset, offset + Math.min(length, 20))) : "the end";
          throw invalid(`${words.toLowerCase()} at ${found}`, line, column);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    return error;
  }
  return invalid("it holds a character that JSON does not allow", 0, 0);
}

function indexPlaces(text: string, file: string): (path: JsonPath) => Place {
  const root = parseTree(text);
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
  const children = new Map<Node, Map<string | undefined, Node | undefined>>();

  // The library's own look-up scans an object's keys each time, which is quadratic when every key has a diagnostic.
  function childOf(node: Node, key: string | number): Node | undefined {
    if (node.type !== "object") return findNodeAtLocation(node, [key]);
    const known =
      children.get(node) ?? new Map(node.children?.map((pair) => [pair.children?.[0]?.value, pair.children?.[1]]));
    children.set(node, known);
    return known.get(String(key));
  }

  return (path) => {
    let node = root;
    for (const key of path) {
      const child = node && childOf(node, key);
      // A missing key is reported at the object that lacks it.
      if (!child) break;
      node = child;
    }
    const offset = node?.offset ?? 0;
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
  };
}
