import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder that holds the user's store and settings. */
export function plugportHome(): string {
  return resolve(process.env.PLUGPORT_HOME?.trim() || join(homedir(), ".plugport"));
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}
