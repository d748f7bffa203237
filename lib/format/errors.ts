import type { Diagnostic } from "./model.ts";

/** A failure that a user can meet and mend. Bugs stay ordinary errors. */
export class PlugportError extends Error {
  // The bundle shortens the names of classes, and Node shows them.
  static override get name(): string {
    return "PlugportError";
  }

  override readonly name = "PlugportError";

  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

/** Goes by name, because Next's bundles each hold their own copy of the class. */
export function isPlugportError(error: unknown): error is PlugportError {
  return error instanceof Error && error.name === "PlugportError";
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asDiagnostic(
  { code, message, hint }: Pick<Diagnostic, "code" | "message" | "hint">,
  severity: Diagnostic["severity"] = "error",
): Diagnostic {
  return { severity, code, message, hint };
}
