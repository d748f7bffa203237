import { homedir } from "node:os";
import { resolve } from "node:path";

/** As the project file records one: absolute, or from its own folder. */
export function isPath(source: string): boolean {
  return /^[./~]/.test(source.trim());
}

export function linkedPath(from: string, source: string): string {
  return resolve(
    from,
    source.trim().replace(/^~(?=\/|$)/, () => homedir()),
  );
}
