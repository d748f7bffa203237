import { isPlugportError } from "../../../format/errors.ts";
import { parseSource, sourceOrigin } from "../../../format/source.ts";
import type { WantedPlugin } from "../../../format/stored.ts";
import { isPath } from "./paths.ts";

const REMOTE =
  /^(github:|git\+|git-subdir\+|npm:|(https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:|(www\.)?github\.com\/)/i;

/** Whether it is meant for git or npm, and not a path or an embedder's kind. */
export function isRemote(source: string): boolean {
  return REMOTE.test(source);
}

/** Where a plugin comes from: the same for every ref and version of it. */
export function originOf({ registry = "", source }: WantedPlugin): string {
  if (source === undefined) return registry;
  if (!isRemote(source)) return isPath(source) ? source : source.replace(/@[^@/]*$/, "");
  try {
    return sourceOrigin(parseSource(source));
  } catch (error) {
    if (isPlugportError(error)) return source;
    throw error;
  }
}
