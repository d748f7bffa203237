/** A function of a plugin's, of which nothing more is known. */
export function isFunction(value: unknown): value is (...args: unknown[]) => unknown {
  return typeof value === "function";
}
