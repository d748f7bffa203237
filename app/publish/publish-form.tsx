"use client";

import { useState, type ReactNode } from "react";
import type { IndexReport, Job } from "../../lib/format/reports.ts";
import { plural } from "../../lib/format/text.ts";
import { ActionStatus } from "../_components/action-status.tsx";
import { ApiForm } from "../_components/api-form.tsx";
import { Field } from "../_components/fields.tsx";
import { IndexProblems } from "../_components/index-problems.tsx";
import { Section } from "../_components/section.tsx";
import { callApi, untilEnded } from "../_lib/call-api.ts";
import { useAction } from "../_lib/use-action.ts";

const MOST_SHOWN = 60;

export function PublishForm({ note }: { note: string }): ReactNode {
  const action = useAction();
  const [checked, setChecked] = useState<{ source: FormDataEntryValue | null; report: IndexReport } | null>(null);
  const listedAs =
    action.failure?.code === "already-listed" && /\/dashboard\/[\w.-]+(?=,)/.exec(action.failure.hint)?.[0];

  function check(fields: FormData): void {
    const [source, name] = [fields.get("source"), fields.get("name")];
    setChecked(null);
    action.run(async (onProgress) => {
      const queued = await callApi<Job>("POST", "/marketplaces", { source, name, dryRun: true });
      const { report } = await untilEnded(queued, onProgress);
      setChecked(report && { source, report });
    });
  }

  return (
    <>
      <form
        method="post"
        onSubmit={(event) => (event.preventDefault(), check(new FormData(event.currentTarget)))}
        onChange={() => setChecked(null)}
        className="card flex flex-wrap items-end gap-3 p-5"
      >
        <div className="flex min-w-0 grow-3 basis-72">
          <Field
            label="Repository"
            note={note}
            name="source"
            placeholder="https://github.com/owner/repo"
            autoComplete="off"
            spellCheck={false}
            required
          />
        </div>
        <Field label="Name" note="(optional)" name="name" placeholder="From its file" autoComplete="off" size={12} />
        <button type="submit" disabled={!action.isReady} data-look={checked ? "plain" : "primary"} className="button">
          Check
        </button>
        <ActionStatus {...action} />
        {listedAs && (
          <a href={listedAs} className="link text-sm">
            Take it over
          </a>
        )}
      </form>
      {checked && <Preview {...checked} />}
    </>
  );
}

function Preview({ source, report }: { source: unknown; report: IndexReport }): ReactNode {
  const { marketplace: name, commit } = report;
  const good = report.plugins.filter(({ version }) => version !== null);
  return (
    <>
      <Section
        title={`${name} would list ${plural(good.length, "plugin")}`}
        aside={commit && `at ${commit.slice(0, 8)}`}
      >
        <ul className="flex flex-wrap gap-2 text-sm">
          {good.slice(0, MOST_SHOWN).map((plugin) => (
            <li key={plugin.name} className="card min-w-0 px-3 py-1">
              {plugin.name} <span className="text-muted font-mono text-xs">{plugin.version}</span>
            </li>
          ))}
          {good.length > MOST_SHOWN && <li className="text-muted py-1">and {good.length - MOST_SHOWN} more</li>}
        </ul>
      </Section>
      <IndexProblems report={report} isForPublisher />
      <div className="space-y-3">
        <p className="text-muted text-sm">
          Each version will name these files for ever. Earlier versions in the repository’s history are published too.
          {report.private && " Fetching it took credentials, so it will be private."}
        </p>
        <ApiForm
          path="/marketplaces"
          values={{ source, name }}
          submit={`Publish ${name}`}
          look="primary"
          isJob
          next={`/dashboard/${name}`}
        />
      </div>
    </>
  );
}
