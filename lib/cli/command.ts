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

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Resolves when the user or the system asks us to end, which we then must do ourselves. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ENDING_SIGNALS) process.on(signal, () => resolve());
  });
}
