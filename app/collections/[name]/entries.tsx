import type { ReactNode } from "react";
import type { Collection, CollectionEntry, WaitingState } from "../../../lib/format/collections.ts";
import { plural, revealControls } from "../../../lib/format/text.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Moment } from "../../_components/facts.tsx";
import { Notice } from "../../_components/notice.tsx";
import { Section } from "../../_components/section.tsx";
import { Table } from "../../_components/table.tsx";
import { TrustBadge } from "../../_components/trust-badge.tsx";

/** In the order shown: what needs a curator comes first. */
const WAITING: Record<WaitingState, string> = {
  review: "It needs your approval",
  conflict: "It does not fit the other entries",
  age: "It comes in by itself at",
  pinned: "The entry is pinned",
  rejected: "It was rejected",
};

export function Waiting({ collection: { name, entries } }: { collection: Collection }): ReactNode {
  const rows = Object.keys(WAITING).flatMap((state) =>
    entries.flatMap((entry) => (entry.waiting?.state === state ? { ...entry, waiting: entry.waiting } : [])),
  );
  if (rows.length === 0) return null;
  return (
    <Section title="New releases" aside={`${rows.length} not taken`}>
      <Table
        label="New releases"
        columns={["Plugin", "Release", "Why it waits", "Action"]}
        empty=""
        rows={rows.map(({ name: plugin, version, waiting: { version: next, state, until } }) => [
          plugin,
          <span key="name" className="font-medium">
            {plugin}
          </span>,
          <span key="move" className="font-mono text-xs">
            {version} → {next}
          </span>,
          <span key="why" className={state === "review" || state === "conflict" ? "text-caution" : "text-muted"}>
            {WAITING[state]} {state === "age" && until && <Moment time={until} />}
          </span>,
          <a key="review" href={`/collections/${name}/${plugin}`} aria-label={`Review ${plugin}`} className="button">
            Review
          </a>,
        ])}
      />
    </Section>
  );
}

export function Unserved({ name, unserved }: { name: string; unserved: string[] }): ReactNode {
  return unserved.map((plugin) => (
    <div key={plugin} className="space-y-2">
      <Notice>You cannot see the entry {plugin}: its marketplace was removed, or is private.</Notice>
      <ApiForm
        method="DELETE"
        path={`/collections/${name}/entries/${plugin}`}
        submit={`Remove ${plugin}`}
        look="danger"
      />
    </div>
  ));
}

export function EntryTable({ collection: { name, entries } }: { collection: Collection }): ReactNode {
  return (
    <Section title={plural(entries.length, "entry", "entries")}>
      <Table
        label="Entries"
        columns={["Plugin", "Version", "Updates", "Actions"]}
        empty="Nothing is listed yet. Add the first plugin below."
        rows={entries.map((entry) => [
          entry.name,
          <div key="name">
            <a href={`/plugins/${name}/${entry.name}`} className="link mr-2 font-medium">
              {entry.name}
            </a>
            <TrustBadge trust={entry.trust} />
            <p className="text-muted text-xs">
              from {entry.origin}
              {entry.neededBy.length > 0 && `, needed by ${entry.neededBy.join(", ")}`}
            </p>
          </div>,
          <span key="version" className="font-mono text-xs">
            {entry.version}
            {entry.status !== "active" && <span className="text-danger block font-sans">{entry.status}</span>}
            {entry.delisted && (
              <span className="text-danger block font-sans">delisted: “{revealControls(entry.delisted)}”</span>
            )}
          </span>,
          entry.pinned ? "Pinned" : "Follows",
          <Actions key="actions" collection={name} entry={entry} />,
        ])}
      />
    </Section>
  );
}

function Actions({ collection, entry }: { collection: string; entry: CollectionEntry }): ReactNode {
  const { name, pinned, previous, neededBy } = entry;
  const path = `/collections/${collection}/entries/${name}`;
  return (
    <div className="flex flex-wrap gap-2">
      <ApiForm method="PATCH" path={path} values={{ pinned: !pinned }} submit={pinned ? "Follow" : "Pin"} />
      {previous && (
        <ApiForm
          path={`${path}/rollback?version=${encodeURIComponent(previous)}`}
          submit={`Roll back to ${previous}`}
        />
      )}
      {neededBy.length === 0 && (
        <ApiForm
          method="DELETE"
          path={path}
          submit="Remove"
          look="danger"
          confirm={`Take ${name} out of ${collection}?`}
        />
      )}
    </div>
  );
}
