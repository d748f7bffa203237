import type { ReactNode } from "react";
import type { Components } from "../../../../lib/format/model.ts";
import { plural, revealControls } from "../../../../lib/format/text.ts";
import { Section } from "../../../_components/section.tsx";

const KINDS = [
  ["skills", "skill"],
  ["commands", "command"],
  ["agents", "agent"],
  ["outputStyles", "output style"],
  ["rules", "rule"],
  ["tools", "tool"],
  ["providers", "model provider"],
] as const;

export function ComponentList({ components }: { components: Components }): ReactNode {
  const present = KINDS.filter(([key]) => components[key].length > 0);
  if (present.length === 0) return null;
  return (
    <Section title="What it adds">
      <div className="card divide-line divide-y text-sm">
        {present.map(([key, word]) => (
          <div key={key} className="px-5 py-4">
            <h3 className="eyebrow mb-3">{plural(components[key].length, word)}</h3>
            <ul className="space-y-3">
              {components[key].map(({ name, description }, at) => (
                <li key={at}>
                  <p className="font-mono text-[13px] font-medium">
                    {key === "commands" && "/"}
                    {revealControls(name)}
                  </p>
                  {description && <p className="text-muted line-clamp-3">{revealControls(description)}</p>}
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Section>
  );
}
