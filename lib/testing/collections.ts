import { expect } from "vitest";
import { followOrigins } from "../registry/collections/follow-origins.ts";
import { installing } from "./host.ts";
import type { Files } from "./repository.ts";

/** The marketplace `acme`, and the collection `team` with these entries. */
export async function curating(plugins: Record<string, Files>, entries: string[], waitHours = 0) {
  const registry = await installing(plugins);
  const curate = (method: string, path: string, body?: object) =>
    registry.operator(method, `/collections/team${path}`, body);
  await registry.operator("POST", "/collections", { name: "team", waitHours });
  if (entries.length > 0) expect((await curate("POST", "/entries", { plugins: entries })).body).toHaveProperty("moves");
  return {
    ...registry,
    curate,
    /** Each entry as "name@version", with what waits and why, once the registry has had its look. */
    settled: async () => {
      for (let round = 0; round < 3; round++) await followOrigins(registry.registry, new AbortController().signal);
      return (await curate("GET", "")).body.entries.map(
        ({ name, version, waiting }) => `${name}@${version}${waiting ? ` ${waiting.state} ${waiting.version}` : ""}`,
      );
    },
  };
}
