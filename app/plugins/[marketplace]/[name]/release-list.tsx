import type { ReactNode } from "react";
import { isReused } from "../../../../lib/format/version.ts";
import type { PluginDetail } from "../../../../lib/registry/plugins/get-plugin.ts";
import { Day } from "../../../_components/facts.tsx";
import { Section } from "../../../_components/section.tsx";

export function ReleaseList({ plugin }: { plugin: PluginDetail }): ReactNode {
  return (
    <Section title="Releases" aside={plugin.releases.length}>
      <ul className="card divide-line max-h-96 divide-y overflow-y-auto text-sm">
        {plugin.releases.map(({ version, declaredVersion, current, status, rejected, historical, createdAt }) => (
          <li
            key={version}
            className={`hover:bg-well/50 relative px-4 py-2.5 ${version === plugin.version ? "shadow-[inset_2px_0_var(--color-accent)]" : ""}`}
          >
            <div className="flex items-baseline justify-between gap-3">
              <a
                href={`/plugins/${plugin.id}?version=${encodeURIComponent(version)}`}
                aria-current={version === plugin.version}
                className="min-w-0 font-mono text-[13px] font-medium after:absolute after:inset-0"
              >
                {version}
              </a>
              {current && <span className="text-accent text-xs font-medium">current</span>}
            </div>
            <p className="text-muted text-xs">
              <Day time={createdAt} />
              {status !== "active" && <span className="text-danger"> · {status}</span>}
              {rejected && <span className="text-caution"> · rejected by its curators</span>}
              {isReused(declaredVersion, version) && <span className="text-caution"> · same version, new content</span>}
              {historical && " · found in its history"}
              {declaredVersion === null && " · no version declared"}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
