import type { ReactNode } from "react";
import { CAPABILITY_WORDING, groupCapabilities, RUNS_NOTHING } from "../../../../lib/format/capability-wording.ts";
import type { Capability, CapabilityKind } from "../../../../lib/format/model.ts";
import { plural } from "../../../../lib/format/text.ts";
import { Evidence } from "../../../_components/evidence.tsx";
import { Section } from "../../../_components/section.tsx";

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
  const title = (
    <>
      <span className="text-caution font-semibold">{plural(items.length, one, many)}</span> · {when}
    </>
  );
  return <Evidence title={title} items={items} />;
}
