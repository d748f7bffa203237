import { PlugportError } from "../../../format/errors.ts";
import type { Change } from "../../types.ts";

/** What runs would have changed, and nobody agreed. Everything is as it was. */
export class ConsentError extends PlugportError {
  static override get name(): string {
    return "ConsentError";
  }

  constructor(
    readonly changes: Change[],
    wasAsked: boolean,
  ) {
    const ids = changes.map(({ id }) => id).join(", ");
    super(
      wasAsked ? "consent-refused" : "consent-required",
      `Nothing was changed, since ${wasAsked ? "you did not agree" : "it takes your consent"} to what ${ids} would run.`,
      wasAsked ? "What you approved before goes on running." : "Run it again at a terminal, or with --yes to agree.",
    );
  }
}
