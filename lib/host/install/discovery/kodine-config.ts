import { createScanner } from "jsonc-parser";
import type { JsonNode } from "../../../format/json/json-node.ts";
import { decodeText } from "../../../format/text.ts";
import { readUserFile, readUserJson } from "./user-files.ts";

/** Kodine allows comments and trailing commas. They become spaces, so that a fault keeps its line and column. */
export function readKodineConfig(path: string): JsonNode {
  return readUserJson(path, Buffer.from(asPlainJson(decodeText(readUserFile(path) ?? new Uint8Array()))));
}

export function asPlainJson(text: string): string {
  const scanner = createScanner(text);
  const tokens: string[] = [];
  let last = -1;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    const isComment = /^\/[/*]/.test(token);
    if ((token === "]" || token === "}") && tokens[last] === ",") tokens[last] = " ";
    if (!isComment && token.trim() !== "") last = tokens.length;
    tokens.push(isComment ? token.replaceAll(/[^\r\n]/g, " ") : token);
  }
  return tokens.join("");
}
