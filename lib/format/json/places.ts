import { createScanner } from "jsonc-parser";
import type { Place } from "../diagnostics.ts";
import { positionsIn } from "../positions.ts";
import { truncate } from "../text.ts";
import type { JsonPath } from "./json-node.ts";

interface Span {
  start: number;
  end: number;
  key?: Span;
  children?: Map<string, Span>;
}

const LONGEST_FOUND = 120;

/**
 * Finds where values stand in valid JSON. Only the objects on the way are indexed, since a syntax tree of a whole
 * marketplace file would take many times its size.
 */
export function indexPlaces(text: string, file: string): (path: JsonPath, ofKey: boolean) => Place {
  const scanner = createScanner(text, true);
  const positionOf = positionsIn(text);
  const root: Span = { start: text.search(/\S/), end: text.length };

  /** Moves to the next token, and gives its first character. */
  function next(): string {
    scanner.scan();
    return text.charAt(scanner.getTokenOffset());
  }

  function skipValue(): Span {
    const start = scanner.getTokenOffset();
    for (let depth = 0, token = text.charAt(start); ; token = next()) {
      if (token === "{" || token === "[") depth++;
      else if (token === "}" || token === "]") depth--;
      if (depth === 0) return { start, end: scanner.getPosition() };
    }
  }

  function childrenOf({ start }: Span): Map<string, Span> {
    const children = new Map<string, Span>();
    scanner.setPosition(start);
    const opening = next();
    for (let token = "{[".includes(opening) ? next() : "]"; token !== "}" && token !== "]"; token = next()) {
      if (token === ",") continue;
      if (opening === "[") children.set(String(children.size), skipValue());
      else {
        const [name, key] = [scanner.getTokenValue(), skipValue()];
        next();
        next();
        children.set(name, { ...skipValue(), key });
      }
    }
    return children;
  }

  return (path, ofKey) => {
    let span = root;
    for (const key of path) {
      const child = (span.children ??= childrenOf(span)).get(String(key));
      // A missing key is reported at the object that lacks it.
      if (!child) return { file, ...positionOf(span.start) };
      span = child;
    }
    const { start, end } = (ofKey && span.key) || span;
    const found = text.slice(start, Math.min(end, start + 4 * LONGEST_FOUND)).replaceAll(/\s*[\r\n]\s*/g, " ");
    return { file, ...positionOf(start), found: truncate(found.trim(), LONGEST_FOUND) };
  };
}
