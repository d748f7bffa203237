import { isPlugportError, type PlugportError } from "./errors.ts";

/** The result, or the fault that a user can mend, so that one failure need not stop its neighbours. Bugs travel on. */
export async function attempt<T>(action: () => T | Promise<T>): Promise<T | PlugportError> {
  try {
    return await action();
  } catch (error) {
    if (isPlugportError(error)) return error;
    throw error;
  }
}
