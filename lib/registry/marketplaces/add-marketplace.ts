import { PlugportError } from "../../format/errors.ts";
import type { Trust } from "../../format/model.ts";
import type { Job } from "../../format/reports.ts";
import { parseSource } from "../../format/source.ts";
import { forbidden, isOperator, requireScope } from "../access.ts";
import { enqueueJob } from "../jobs/enqueue-job.ts";
import type { Context } from "../registry.ts";
import { chooseName } from "./choose-name.ts";
import { admitSubmission, requirePublicSource } from "./submission.ts";

export interface NewMarketplace {
  source: string;
  /** By default, the name in its marketplace file. */
  name?: string;
  trust?: Trust;
  dryRun?: boolean;
}

/** Queues the first run. The marketplace exists once that run succeeds. */
export async function addMarketplace(context: Context, input: NewMarketplace): Promise<Job> {
  const { registry, viewer } = context;
  requireScope(viewer, "publish");
  const source = parseSource(input.source);
  if (source.kind === "npm")
    throw new PlugportError(
      "invalid-source",
      "A marketplace is a git repository or a folder, not an npm package.",
      "List the package in a marketplace's entry.",
    );
  const restricted = !isOperator(viewer);
  if (restricted && (input.trust ?? "community") !== "community")
    throw forbidden("Only the operator grants trust.", "Add it, then prove control to have it verified.");
  if (restricted) await requirePublicSource(registry, source);
  const name = input.name?.trim() || null;
  const trust = restricted ? null : (input.trust ?? (source.kind === "builtin" ? "official" : null));
  const request = { kind: "add", source, name, trust, restricted, dryRun: input.dryRun } as const;
  return enqueueJob(context, async (transaction) => {
    if (restricted) await admitSubmission(registry, transaction, viewer.userId ?? "", source, null);
    if (name !== null) await chooseName(transaction, request, source, null);
    return [request, source];
  });
}
