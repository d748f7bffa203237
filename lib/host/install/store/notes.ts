// What an earlier command found out about a release, so that a later one need not ask again. `gc` drops a note with it.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { sha256 } from "../../../format/digest.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { readJson } from "../disk.ts";
import { inStore, NOTES } from "./layout.ts";
import type { Lease } from "./lease.ts";

/** `subject` holds all that the answer depended on. */
export function readNote(home: string, subject: unknown[]): JsonNode {
  return readJson(pathOf(home, subject));
}

export function writeNote(
  home: string,
  lease: Lease,
  subject: unknown[],
  note: JsonObject & { release: string },
): void {
  const staged = lease.stagingPath();
  writeFileSync(staged, JSON.stringify(note));
  mkdirSync(inStore(home, NOTES), { recursive: true });
  renameSync(staged, pathOf(home, subject));
}

function pathOf(home: string, subject: unknown[]): string {
  return inStore(home, NOTES, sha256(JSON.stringify(subject)));
}
