import type { ReactNode } from "react";
import { FINDING_WORDING } from "../../../../lib/format/findings/wording.ts";
import { groupBy } from "../../../../lib/format/group-by.ts";
import type { Finding } from "../../../../lib/format/model.ts";
import { Evidence } from "../../../_components/evidence.tsx";
import { Section } from "../../../_components/section.tsx";

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <Section title="Worth a look" aside="Found by fixed rules. Not a verdict.">
      <div className="card divide-line divide-y text-sm">
        {Array.from(
          groupBy(findings, ({ rule }) => rule),
          ([rule, items]) => (
            <Evidence
              key={rule}
              title={
                <>
                  <span className="text-caution font-mono text-[13px] font-semibold">{rule}</span> ·{" "}
                  {FINDING_WORDING[rule]}
                </>
              }
              items={items.map(({ file, line, detail }) => ({ file: `${file}:${line}`, detail }))}
            />
          ),
        )}
      </div>
    </Section>
  );
}
