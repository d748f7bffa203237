import type { ReactNode } from "react";
import { CAPABILITY_WORDING, groupCapabilities, RUNS_NOTHING } from "../../../../lib/format/capability-wording.ts";
import type { Capability, CapabilityKind } from "../../../../lib/format/model.ts";
import { plural, revealControls } from "../../../../lib/format/text.ts";
import { Section } from "../../../_components/section.tsx";

const SHOWN_AT_FIRST = 4;

export function WhatItRuns({ capabilities }: { capabilities: Capability[] }): ReactNode {
  return (
    <Section title="What it runs">
      <div className="card divide-line divide-y text-sm">
        {capabilities.length === 0 && <p className="text-muted px-5 py-4">{RUNS_NOTHING}</p>}
        {groupCapabilities(capabilities).map((group) => (
          <Group key={group.kind} {...group} />
        ))}
      </div>
    </Section>
  );
}

function Group({ kind, items }: { kind: CapabilityKind; items: Capability[] }): ReactNode {
  const { one, many, when } = CAPABILITY_WORDING[kind];
  const rest = items.slice(SHOWN_AT_FIRST);
  return (
    <div className="space-y-3 px-5 py-4">
      <h3 className="text-muted">
        <span className="text-caution font-semibold">{plural(items.length, one, many)}</span> · {when}
      </h3>
      <Items items={items.slice(0, SHOWN_AT_FIRST)} />
      {rest.length > 0 && (
        <details>
          <summary className="text-accent">{rest.length} more</summary>
          <div className="mt-3">
            <Items items={rest} />
          </div>
        </details>
      )}
    </div>
  );
}

function Items({ items }: { items: Capability[] }): ReactNode {
  return (
    <ul className="space-y-2">
      {items.map(({ label, detail, file }, at) => (
        <li key={at}>
          {detail !== file && (
            <p className="mb-1 flex flex-wrap items-baseline justify-between gap-x-4">
              {label && <span className="min-w-0 font-medium">{revealControls(label)}</span>}
              <span className="text-muted min-w-0 font-mono text-xs">{revealControls(file)}</span>
            </p>
          )}
          <code className="bg-well block rounded-md px-3 py-1.5 font-mono text-[13px] whitespace-pre-wrap">
            {revealControls(detail)}
          </code>
        </li>
      ))}
    </ul>
  );
}
