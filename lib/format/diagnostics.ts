import { isPlugportError, PlugportError } from "./errors.ts";
import type { Diagnostic } from "./model.ts";
import { hideLogin } from "./text.ts";

export type Place = Pick<Diagnostic, "file" | "line" | "column" | "found">;

/** One file can hold a fault on every line; past this many, more of them help nobody. */
const MOST_PER_SEVERITY = 50;

export class Diagnostics {
  readonly list: Diagnostic[] = [];
  private readonly counts = { error: 0, warning: 0 };

  get failed(): boolean {
    return this.counts.error > 0;
  }

  add(severity: Diagnostic["severity"], code: string, message: string, hint: string, place: Place = {}): void {
    const count = ++this.counts[severity];
    // Reports are public, and a file may hold a login that its repository's readers were not meant to pass on.
    const found = place.found === undefined ? {} : { found: hideLogin(place.found) };
    if (count <= MOST_PER_SEVERITY)
      this.list.push({ severity, code, message: hideLogin(message), hint, ...place, ...found });
    if (count === MOST_PER_SEVERITY + 1) {
      this.list.push({
        severity,
        code: "too-many",
        message: `More ${severity}s are left out.`,
        hint: "Mend these first.",
      });
    }
  }

  warn(code: string, message: string, hint: string, place?: Place): void {
    this.add("warning", code, message, hint, place);
  }

  error(code: string, message: string, hint: string, place?: Place): void {
    this.add("error", code, message, hint, place);
  }

  addAll(diagnostics: Diagnostic[]): void {
    for (const { severity, code, message, hint, ...place } of diagnostics)
      this.add(severity, code, message, hint, place);
  }

  /** Records a thrown fault in the input, and lets a bug travel on. */
  caught(severity: Diagnostic["severity"], error: unknown, place?: Place): void {
    if (!isPlugportError(error)) throw error;
    this.add(severity, error.code, error.message, error.hint, error instanceof InputError ? error.place : place);
  }
}

/** A fault at a known place in a file. */
export class InputError extends PlugportError {
  constructor(
    code: string,
    message: string,
    hint: string,
    readonly place: Place,
  ) {
    super(code, message, hint);
  }
}

export function formatPlace({ file, line, column }: Omit<Place, "found">): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}
