import type { Place } from "../diagnostics.ts";
import type { JsonObject } from "../model.ts";

export type JsonPath = readonly (string | number)[];

export interface JsonOrigin {
  /** The name under which capabilities and components cite the document. */
  file: string;
  place(this: void, path: JsonPath, ofKey: boolean): Place;
  /** The text, and how many keys are written in it. */
  written?: { text: string; keys: number };
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value of unknown shape that remembers where it was written, so that a diagnostic can point at it. */
export class JsonNode {
  constructor(
    readonly value: unknown,
    readonly origin: JsonOrigin,
    readonly path: JsonPath = [],
  ) {}

  /** A value with no text behind it. */
  static of(value: unknown, file: string, shownAs = file): JsonNode {
    return new JsonNode(value, { file, place: () => ({ file: shownAs }) });
  }

  get file(): string {
    return this.origin.file;
  }

  get place(): Place {
    return this.origin.place(this.path, false);
  }

  /** Where the key that it stands under is written. */
  get keyPlace(): Place {
    return this.origin.place(this.path, true);
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** The string, trimmed. Null when it is blank or not a string. */
  get text(): string | null {
    return (typeof this.value === "string" && this.value.trim()) || null;
  }

  get(key: string | number): JsonNode {
    const { value } = this;
    const has = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    return new JsonNode(has ? Reflect.get(value, key) : undefined, this.origin, [...this.path, key]);
  }

  /** A list's items. A lone value counts as a list of one, as it does in every manifest field. */
  items(): JsonNode[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.get(index));
    return this.exists ? [this] : [];
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text ?? []);
  }

  entries(): [string, JsonNode][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)]) : [];
  }
}
