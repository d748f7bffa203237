import { errorCode, errorMessage, isPlugportError } from "../format/errors.ts";
import type { Failure } from "../format/reports.ts";
import type { CommonOptions } from "./command.ts";
import { dim, print, printJson, styled } from "./terminal.ts";

/** One line for anything that a user can mend. Only a bug gets a stack trace. */
export function printFailure(error: unknown, { json }: CommonOptions): void {
  const failure = failureOf(error);
  if (json)
    printJson({
      error: { ...failure, ...(error instanceof Error && "changes" in error && { changes: error.changes }) },
    });
  print([[styled("red", "plugport:"), ` ${failure.message} `, dim(failure.hint)]], process.stderr);
  if (failure.code === "internal-error") console.error(error);
}

function failureOf(error: unknown): Failure {
  const message = errorMessage(error);
  if (isPlugportError(error)) return { code: error.code, message, hint: error.hint };
  if (["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(error) ?? ""))
    return {
      code: "disk-full",
      message: `There is no room to write (${message}).`,
      hint: "Free some space, as with `plugport gc`, and run it again.",
    };
  if (error instanceof Error && "syscall" in error) {
    return {
      code: "system-error",
      message: `${message}.`,
      hint: "Check the path, its permissions and the free space on its disk.",
    };
  }
  return { code: "internal-error", message, hint: "Report this as a bug in Plugport." };
}
