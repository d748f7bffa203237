import { PlugportError } from "../../format/errors.ts";
import type { Trust } from "../../format/model.ts";
import type { Job } from "../../format/reports.ts";
import { parseSource } from "../../format/source.ts";
import { requireOperator } from "../access.ts";
import { enqueueJob } from "../jobs/enqueue-job.ts";
import type { Context } from "../registry.ts";
import { claimName } from "./marketplace-row.ts";

export interface NewMarketplace {
  source: string;
  /** By default, the name in its marketplace file. */
  name?: string;
  trust?: Trust;
}

/** Queues the first run. The marketplace exists once that run succeeds. */
export async function addMarketplace({ registry, viewer }: Context, input: NewMarketplace): Promise<Job> {
  requireOperator(viewer);
  const source = parseSource(input.source);
  if (source.kind === "npm")
    throw new PlugportError(
      "invalid-source",
      "A marketplace is a git repository or a folder, not an npm package.",
      "List the package in a marketplace's entry.",
    );
  const name = input.name?.trim() ?? null;
  if (name !== null) await claimName(registry.db.read, name, source);
  const trust = input.trust ?? (source.kind === "builtin" ? "official" : null);
  return enqueueJob(registry, { kind: "add", source, name, trust }, source);
}
