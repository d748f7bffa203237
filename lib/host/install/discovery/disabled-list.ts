// SuperQode's own record of the plugins that a project has switched off.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { compareText } from "../../../format/text.ts";
import { withLock } from "../state/claims.ts";
import { commitFiles } from "../state/commit.ts";
import type { Workspace } from "../state/workspace.ts";
import { disabledListOf } from "./places.ts";
import { readUserJson } from "./user-files.ts";

export function readDisabled(project: string): string[] {
  return readUserJson(disabledListOf(project)).get("disabled").texts();
}

/** The file's other keys stay, and one that cannot be read is not written over. */
export function setDisabled({ project, home }: Workspace, id: string, isDisabled: boolean): Promise<void> {
  const path = disabledListOf(project);
  return withLock(home, () => {
    const file = readUserJson(path);
    const listed = file.get("disabled").texts();
    const others = listed.filter((each) => nameKey(each) !== nameKey(id));
    if (isDisabled === others.length < listed.length) return;
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new PlugportError("linked-state", `${path} is a link.`, "Delete the link, or put a copy in its place.");
    const disabled = (isDisabled ? [...others, id] : others).toSorted(compareText);
    const text = `${JSON.stringify(Object.assign({}, file.value, { disabled }), null, 2)}\n`;
    mkdirSync(dirname(path), { recursive: true });
    commitFiles(home, [{ path, text, isPrivate: false }]);
  });
}
