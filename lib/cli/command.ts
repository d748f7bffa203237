import { print, printJson, type Line } from "./terminal.ts";

export interface CommonOptions {
  json?: boolean;
  registry?: string;
}

/** Prints a command's result for a program or for a person. */
export function present<T>(options: CommonOptions, result: T, view: (result: T) => Line[]): void {
  if (options.json) printJson(result);
  else print(view(result));
}

/** Resolves when the user or the system asks us to end, which we then must do ourselves. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}
