import { join } from "node:path";
import { vi } from "vitest";
import { folderOf, type Files } from "./repository.ts";

/** Gives the test a new home folder, so that no setting can ever be written to a real one. */
export function homeWith(files: Files) {
  const home = folderOf(files);
  vi.stubEnv("HOME", home);
  vi.stubEnv("npm_config_userconfig", join(home, ".npmrc"));
}
