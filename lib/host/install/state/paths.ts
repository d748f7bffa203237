import { resolve } from "node:path";
import { expandHome } from "../../../sources/home.ts";

/** As the project file records one: absolute, or from its own folder. */
export function isPath(source: string): boolean {
  return /^[./~]/.test(source.trim());
}

export function linkedPath(from: string, source: string): string {
  return resolve(from, expandHome(source.trim()));
}
