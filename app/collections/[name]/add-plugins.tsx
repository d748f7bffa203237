import type { ReactNode } from "react";
import { summarizeRuns } from "../../../lib/format/capability-wording.ts";
import type { Collection } from "../../../lib/format/collections.ts";
import { revealControls } from "../../../lib/format/text.ts";
import { searchPlugins } from "../../../lib/registry/plugins/search-plugins.ts";
import { searchQuery } from "../../../lib/registry/plugins/search-query.ts";
import type { Context } from "../../../lib/registry/registry.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Field } from "../../_components/fields.tsx";
import { Section } from "../../_components/section.tsx";
import { TrustBadge } from "../../_components/trust-badge.tsx";

export async function AddPlugins({
  context,
  collection,
  q,
}: {
  context: Context;
  collection: Collection;
  q: string;
}): Promise<ReactNode> {
  const path = `/collections/${collection.name}/entries`;
  const found = q ? (await searchPlugins(context, searchQuery.parse({ q, limit: 10 }))).plugins : [];
  const listed = new Set(collection.entries.map(({ origin }) => origin));
  return (
    <Section title="Add plugins" id="add" aside="What they depend on comes along.">
      <div className="card divide-line divide-y text-sm">
        <div className="grid items-start gap-x-8 gap-y-4 p-5 lg:grid-cols-2">
          <form action="#add" className="flex items-end gap-3">
            <Field label="Search every marketplace" type="search" name="q" defaultValue={q} maxLength={500} />
            <button type="submit" className="button">
              Search
            </button>
          </form>
          <ApiForm path={path} submit="Add">
            <Field
              label="Or give ids"
              note="(one with a version is pinned)"
              name="plugins"
              data-words
              placeholder="acme/review acme/lint@1.2.0"
              spellCheck={false}
              required
            />
          </ApiForm>
        </div>
        {q && found.length === 0 && <p className="text-muted p-5">Nothing matches.</p>}
        {found.map(({ id, version, trust, foreignOwner, description, runs }) => (
          <div key={id} className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2 px-5 py-3">
            <div className="min-w-0 flex-1 basis-64">
              <p className="flex flex-wrap items-center gap-x-3">
                <a href={`/plugins/${id}`} className="link min-w-0 font-medium">
                  {id}
                </a>
                <span className="text-muted min-w-0 font-mono text-xs">{version}</span>
                <TrustBadge trust={trust} foreignOwner={foreignOwner} />
              </p>
              <p className="text-muted line-clamp-1">{revealControls(description)}</p>
              <p className="text-caution text-xs">{summarizeRuns(runs).join(" · ")}</p>
            </div>
            {listed.has(id) ? (
              <span className="text-muted">Listed</span>
            ) : (
              <ApiForm path={path} values={{ plugins: [id] }} submit="Add this" />
            )}
          </div>
        ))}
      </div>
    </Section>
  );
}
