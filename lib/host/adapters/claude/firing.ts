import type { JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { Placed, Services } from "../../runtime/adapter.ts";
import type { EnvironmentFile } from "./environment-file.ts";
import type { HookEvent } from "./events.ts";
import type { DeclaredServer } from "./servers.ts";
import type { Places } from "./variables.ts";

export interface HookContext {
  services: Services;
  placed: Placed;
  places: Places;
  servers: DeclaredServer[];
  bin: string | null;
}

/** One hook, about to run. */
export interface Firing extends HookContext {
  event: HookEvent & { name: string };
  type: string;
  action: JsonNode;
  input: JsonObject & { cwd: string; session_id: string };
  environmentFile?: EnvironmentFile;
}
