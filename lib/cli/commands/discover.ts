import type { Discovery, Job } from "../../format/reports.ts";
import { grouped, plural } from "../../format/text.ts";
import { present, type CommonOptions } from "../command.ts";
import { watchJob } from "../follow-job.ts";
import { openClient } from "../open-client.ts";
import { styled } from "../terminal.ts";

export async function discover(options: CommonOptions & { org?: string; search?: string | true }): Promise<void> {
  const { org, search } = options;
  const client = openClient(options);
  const queued = await client.call<Job>(
    "POST",
    "/discoveries",
    org ? { org } : { search: search === true ? "" : search },
  );
  const { discovery } = await watchJob(client, queued, options.json ?? false, progressOf);
  if (!discovery) return;
  present(options, discovery, ({ failed, unreachable }) => [
    `${countsOf(discovery)}.`,
    ...(failed > 0 ? [`The failures are at ${client.url}/admin/jobs.`] : []),
    ...(unreachable > 0
      ? [
          styled(
            "yellow",
            `GitHub counted ${plural(unreachable, "more result")} that it would not give. Narrow the search to reach them.`,
          ),
        ]
      : []),
  ]);
}

function progressOf({ discovery }: Job): string {
  if (!discovery) return "Waiting to begin";
  const { resumesAt, pending } = discovery;
  const wait = resumesAt
    ? `. It waits for GitHub until ${resumesAt.slice(11, 19)} UTC, and goes on without this command`
    : "";
  return `${countsOf(discovery)}, ${grouped(pending)} to index${wait}`;
}

function countsOf({ listed, known, failed }: Discovery): string {
  return `${plural(listed, "marketplace")} listed, ${grouped(known)} known already, ${grouped(failed)} failed`;
}
