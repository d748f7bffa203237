import type { ReactNode } from "react";
import { grouped, plural } from "../../../lib/format/text.ts";
import { DASHBOARD_PAGE, RECENT_DAYS, type Dashboard } from "../../../lib/registry/marketplaces/get-dashboard.ts";
import { Section } from "../../_components/section.tsx";
import { StepLinks } from "../../_components/step-links.tsx";
import { Table } from "../../_components/table.tsx";

export function PluginTable({
  marketplace,
  dashboard,
  page,
}: {
  marketplace: string;
  dashboard: Dashboard;
  page: number;
}): ReactNode {
  const path = `/dashboard/${marketplace}`;
  return (
    <Section title={plural(dashboard.total, "plugin")}>
      <Table
        label="Plugins"
        columns={["Plugin", "Current", "Releases", `Installs, ${RECENT_DAYS} days`, "All installs"]}
        empty="No entry has given a release."
        rows={dashboard.plugins.map((plugin) => {
          const { name, version, status, reused } = plugin;
          const marks = [
            status !== "active" && status,
            plugin.deprecated && "deprecated",
            plugin.delisted && "delisted",
          ];
          return [
            name,
            <a key="name" href={`${path}/${name}`} className="link font-medium">
              {name}
            </a>,
            <span key="current">
              <span className="font-mono text-[13px]">{version ?? "No entry"}</span>{" "}
              <span className="text-danger">{marks.filter(Boolean).join(", ")}</span>
            </span>,
            <span key="releases">
              {grouped(plugin.releases)}{" "}
              {reused > 0 && <span className="text-caution">({plural(reused, "reused version")})</span>}
            </span>,
            grouped(plugin.recentInstalls),
            grouped(plugin.installs),
          ];
        })}
      />
      <StepLinks
        previous={page > 1 && `${path}?page=${page - 1}`}
        next={page * DASHBOARD_PAGE < dashboard.total && `${path}?page=${page + 1}`}
      />
    </Section>
  );
}
