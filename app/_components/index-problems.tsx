import type { ReactNode } from "react";
import { formatPlace } from "../../lib/format/diagnostics.ts";
import type { Diagnostic } from "../../lib/format/model.ts";
import type { EntryReport, IndexReport } from "../../lib/format/reports.ts";
import { plural, revealControls } from "../../lib/format/text.ts";
import { Section } from "./section.tsx";

type Row = Pick<EntryReport, "name" | "diagnostics">;

const MOST_OPEN = 10;
const MOST_ROWS = 100;
const MOST_NAMES = 1000;

/** The entries of the last run that gave no release, or gave one with warnings. */
export function IndexProblems({
  report,
  isForPublisher,
}: {
  report: IndexReport;
  isForPublisher?: boolean;
}): ReactNode {
  const where = (test: (entry: EntryReport) => boolean): EntryReport[] => report.plugins.filter(test);
  const failed = where(({ status }) => status === "invalid" || status === "unsupported");
  const remote = where(({ status }) => status === "remote");
  const warned = where(({ status, diagnostics }) => status === "ok" && diagnostics.length > 0);
  if (failed.length + remote.length + warned.length + report.diagnostics.length === 0) return null;
  const entries = (rows: Row[]): string => plural(rows.length, "entry", "entries");
  return (
    <Section
      title="Index report"
      aside={
        !report.dryRun && (
          <a href={`/api/v1/marketplaces/${report.marketplace}`} className="link">
            All of it as JSON
          </a>
        )
      }
    >
      <div className="card divide-line divide-y text-sm">
        {report.diagnostics.length > 0 && (
          <Group title="The marketplace file" open>
            <Rows rows={[{ name: "", diagnostics: report.diagnostics }]} />
          </Group>
        )}
        {failed.length > 0 && (
          <Group title={`${entries(failed)} gave no release`} open>
            <Rows rows={failed} />
          </Group>
        )}
        {remote.length > 0 && (
          <Group title={`${entries(remote)} with a source that may be private`}>
            <p className="text-muted">
              {remote
                .slice(0, MOST_NAMES)
                .map(({ name }) => name)
                .join(", ")}
              {remote.length > MOST_NAMES && ", …"}
            </p>
          </Group>
        )}
        {warned.length > 0 && (
          <Group title={`${entries(warned)} with warnings`} open={isForPublisher && warned.length <= MOST_OPEN}>
            <Rows rows={warned} />
          </Group>
        )}
      </div>
    </Section>
  );
}

function Group({ title, open, children }: { title: string; open?: boolean; children: ReactNode }): ReactNode {
  return (
    <details open={open} className="px-5 py-3">
      <summary className="font-medium">{title}</summary>
      <div className="py-3">{children}</div>
    </details>
  );
}

function Rows({ rows }: { rows: Row[] }): ReactNode {
  return (
    <ul className="space-y-4">
      {rows.slice(0, MOST_ROWS).map(({ name, diagnostics }, row) => (
        <li key={row} className="space-y-1">
          <p className="font-medium">{revealControls(name)}</p>
          {diagnostics
            .toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"))
            .slice(0, 5)
            .map((diagnostic, at) => (
              <Problem key={at} diagnostic={diagnostic} />
            ))}
          {diagnostics.length > 5 && <p className="text-muted">And {diagnostics.length - 5} more.</p>}
        </li>
      ))}
      {rows.length > MOST_ROWS && <li className="text-muted">And {rows.length - MOST_ROWS} more.</li>}
    </ul>
  );
}

function Problem({ diagnostic }: { diagnostic: Diagnostic }): ReactNode {
  const { severity, message, hint } = diagnostic;
  return (
    <p className="text-muted">
      <span className={severity === "error" ? "text-danger" : "text-caution"}>{severity}</span>{" "}
      <span className="text-ink">{revealControls(message)}</span> {hint}{" "}
      <code className="font-mono text-xs">{revealControls(formatPlace(diagnostic))}</code>
    </p>
  );
}
