import type { Connection } from "../../../db/database.ts";
import { Diagnostics } from "../../format/diagnostics.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { ENTRY_FILE } from "../../format/marketplace/locations.ts";
import type { ReleaseIdentity } from "../../format/model.ts";
import { readFiles, type FolderOutcome } from "../../format/plugin/read-folder.ts";
import { readAllFiles } from "./read-files.ts";

/** A stored release as today's reader sees it. */
export async function readStored(
  connection: Connection,
  { name, digest, format, declaredVersion, entry }: ReleaseIdentity & { name: string },
): Promise<FolderOutcome> {
  const files = await readAllFiles(connection, digest);
  const node = JsonNode.of({ ...entry, version: declaredVersion }, ENTRY_FILE);
  return readFiles({ name, files, entry: node, folder: "", diagnostics: new Diagnostics() }, format);
}
