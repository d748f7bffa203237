import type { Metadata } from "next";
import type { ReactNode } from "react";
import { revealControls } from "../../../lib/format/text.ts";
import { readAuditLog } from "../../../lib/registry/oversight/audit-log.ts";
import { Moment } from "../../_components/facts.tsx";
import { StepLinks } from "../../_components/step-links.tsx";
import { Table } from "../../_components/table.tsx";
import { operatorContext, type SearchParams } from "../../_lib/context.ts";
import { firstValue, readSearch } from "../../_lib/search-params.ts";
import { AdminPage, Filter } from "../admin-page.tsx";

export const metadata: Metadata = { title: "Audit log · Operator" };

export default async function AuditPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const context = await operatorContext();
  const parameters = await searchParams;
  const { q } = readSearch(parameters);
  const { entries, next } = await readAuditLog(context, {
    q,
    before: Number(firstValue(parameters.before)) || undefined,
  });
  return (
    <AdminPage tab="Audit log">
      <div>
        <Filter label="Actor, action or subject" q={q} />
        <Table
          label="Audit log"
          columns={["When", "Who", "Action", "Subject", "Detail"]}
          empty="Nothing matches."
          rows={entries.map(({ id, at, actor, action, subject, detail }) => [
            id,
            <Moment key="at" time={at} />,
            actor,
            <code key="action" className="font-mono text-xs">
              {action}
            </code>,
            revealControls(subject),
            revealControls(detail),
          ])}
        />
        <StepLinks next={next !== null && `/admin/audit?q=${encodeURIComponent(q)}&before=${next}`} />
      </div>
    </AdminPage>
  );
}
