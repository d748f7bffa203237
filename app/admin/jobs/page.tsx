import type { Metadata } from "next";
import type { ReactNode } from "react";
import { revealControls } from "../../../lib/format/text.ts";
import { listFailedJobs } from "../../../lib/registry/jobs/get-job.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Literal, Moment } from "../../_components/facts.tsx";
import { Table } from "../../_components/table.tsx";
import { operatorContext } from "../../_lib/context.ts";
import { AdminPage } from "../admin-page.tsx";

export const metadata: Metadata = { title: "Failing jobs · Operator" };

export default async function JobsPage(): Promise<ReactNode> {
  const jobs = await listFailedJobs(await operatorContext());
  return (
    <AdminPage tab="Failing jobs">
      <Table
        label="Failing jobs"
        columns={["When", "Job", "Why", "Action"]}
        empty="No source’s last job has failed in the past week."
        rows={jobs.map(({ id, at, kind, source, marketplace, actor, error }) => [
          id,
          <Moment key="at" time={at} />,
          <span key="job">
            {kind} {marketplace} {actor && <span className="text-muted">by {actor}</span>}
            <br />
            <Literal text={source} />
          </span>,
          <span key="why">
            {revealControls(error?.message ?? "")}{" "}
            <span className="text-muted">{revealControls(error?.hint ?? "")}</span>
          </span>,
          marketplace && kind !== "verify" && (
            <ApiForm key="retry" path={`/marketplaces/${marketplace}/sync`} submit="Try again" isJob />
          ),
        ])}
      />
    </AdminPage>
  );
}
