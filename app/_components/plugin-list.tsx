import { Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { summarizeRuns } from "../../lib/format/capability-wording.ts";
import type { PluginSummary } from "../../lib/format/reports.ts";
import { revealControls } from "../../lib/format/text.ts";
import { TrustBadge } from "./trust-badge.tsx";

export function PluginList({ plugins }: { plugins: PluginSummary[] }): ReactNode {
  return (
    <ul className="card divide-line divide-y overflow-hidden">
      {plugins.map((plugin) => (
        <PluginRow key={plugin.id} plugin={plugin} />
      ))}
    </ul>
  );
}

function PluginRow({ plugin }: { plugin: PluginSummary }): ReactNode {
  const runs = summarizeRuns(plugin.runs);
  return (
    <li className="hover:bg-well/50 relative px-5 py-4">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <a href={`/plugins/${plugin.id}`} className="min-w-0 font-semibold after:absolute after:inset-0">
          <span className="text-muted font-normal">{plugin.marketplace}/</span>
          {plugin.name}
        </a>
        <span className="text-muted mr-auto min-w-0 font-mono text-xs">{plugin.version}</span>
        {plugin.origin && <span className="text-muted min-w-0 text-xs">from {plugin.origin}</span>}
        {plugin.deprecated && <span className="text-caution text-xs">deprecated</span>}
        <TrustBadge trust={plugin.trust} foreignOwner={plugin.foreignOwner} />
      </div>
      {plugin.description && (
        <p className="text-muted mt-1 line-clamp-2 text-sm">{revealControls(plugin.description)}</p>
      )}
      {runs.length > 0 && (
        <p className="text-caution mt-2 flex gap-1.5 text-xs">
          <Terminal aria-hidden size={13} className="mt-0.5 shrink-0" />
          {runs.join(" · ")}
        </p>
      )}
    </li>
  );
}
