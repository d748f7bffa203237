import { FAILSAFE_SCHEMA, loadAll, mergeTag } from "js-yaml";
import { isObject } from "../json/json-node.ts";
import { LIMITS } from "../limits.ts";
import type { JsonObject } from "../model.ts";

export interface FrontMatter {
  fields: JsonObject;
  body: string;
  /** Keys whose values strict YAML rejects, and that were read as plain text. */
  looseKeys: string[];
  /** It begins as front matter but is never closed, so all of it is body. */
  isOpen?: boolean;
}

/** Every value is text, a repeated key's last value counts, and aliases are too few to multiply the text by much. */
const OPTIONS = { schema: FAILSAFE_SCHEMA.withTags(mergeTag), json: true, maxAliases: 12, maxDepth: LIMITS.nesting };
const PLAIN_LINE = /^([A-Za-z][\w-]{0,63}): (?:"([^"\\\p{Cc}]*)"|([A-Za-z0-9](?:\P{Cc}*[^\s\p{Cc}])?))$/u;

/** Splits a Markdown file. Null when its front matter is too large to read. */
export function splitFrontMatter(markdown: string): FrontMatter | null {
  const text = markdown.replaceAll(/\r\n?/g, "\n");
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  const rest = text.slice(opening?.length);
  // Hosts end it at any three hyphens, so a mistyped fence still grants what stands above it.
  const closing = opening === undefined ? null : (/^---[ \t]*(?:\n|$)/m.exec(rest) ?? /---+/.exec(rest));
  if (!closing)
    return { fields: {}, body: text, looseKeys: [], ...(opening && /^\s*[\w-]+:/.test(rest) && { isOpen: true }) };
  if (closing.index > LIMITS.frontMatterCharacters) return null;

  const yaml = rest.slice(0, closing.index);
  const body = rest.slice(closing.index + closing[0].length);
  const strict = parsePlainLines(yaml) ?? parseMapping(yaml);
  if (strict) return { fields: strict, body, looseKeys: [] };

  // Hosts accept an unquoted ": " or "[a] [b]" in a value, so each key is read by itself, as text if need be.
  const looseKeys: string[] = [];
  const margin = /^( *)\S/m.exec(yaml)?.[1]?.length ?? 0;
  const pairs = yaml
    .replaceAll(new RegExp(`^ {0,${margin}}`, "gm"), "")
    .split(/^(?=["']?[\w-]+["']?[ \t]*:)/m)
    .flatMap((block): [string, unknown][] => {
      const parsed = parseMapping(block);
      if (parsed) return Object.entries(parsed);
      const [, key, value = ""] = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s.exec(block) ?? [];
      if (!key) return [];
      looseKeys.push(key);
      return [[key, value.trim()]];
    });
  return { fields: Object.fromEntries(pairs), body, looseKeys: [...new Set(looseKeys)] };
}

/** Nearly all front matter is a few lines of `key: text`, which a short command reads sooner than it warms a YAML parser. */
function parsePlainLines(yaml: string): JsonObject | null {
  const fields: JsonObject = {};
  for (const line of yaml.split("\n")) {
    if (line === "") continue;
    const [, key, quoted, plain = ""] = PLAIN_LINE.exec(line) ?? [];
    if (key === undefined || /: | #|:$/.test(plain)) return null;
    fields[key] = quoted ?? plain;
  }
  return fields;
}

function parseMapping(yaml: string): JsonObject | null {
  try {
    const [parsed] = loadAll(yaml, OPTIONS);
    // Through JSON, so that an alias that contains itself fails here and not in a later step.
    const value: unknown = JSON.parse(JSON.stringify(parsed || {}));
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}
