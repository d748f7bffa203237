import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listMarketplaces } from "../../lib/registry/marketplaces/get-marketplaces.ts";
import { Heading } from "../_components/heading.tsx";
import { MarketplaceBadge } from "../_components/marketplace-badge.tsx";
import { SyncState } from "../_components/sync-state.tsx";
import { Table } from "../_components/table.tsx";
import { accountContext } from "../_lib/context.ts";

export const metadata: Metadata = { title: "Dashboard" };

export default async function DashboardPage(): Promise<ReactNode> {
  const context = await accountContext();
  const marketplaces = await listMarketplaces(context, true);
  return (
    <div className="space-y-6">
      <Heading title="Your marketplaces">
        Those that you submitted or proved control of, and the collections that you curate.{" "}
        {context.viewer.role === "operator" && (
          <>
            As the operator you manage{" "}
            <a href="/admin" className="link">
              all of them
            </a>
            , and can{" "}
            <a href="/admin/users" className="link">
              invite people
            </a>
            .
          </>
        )}
      </Heading>
      <Table
        label="Your marketplaces"
        columns={["Name", "Trust", "Plugins", "Last sync"]}
        empty="You have published nothing yet."
        rows={marketplaces.map((marketplace) => [
          marketplace.name,
          <a key="name" href={`/dashboard/${marketplace.name}`} className="link font-medium">
            {marketplace.name}
          </a>,
          <MarketplaceBadge key="trust" marketplace={marketplace} />,
          marketplace.pluginCount,
          <SyncState key="sync" marketplace={marketplace} />,
        ])}
      />
      <a href="/publish" data-look="primary" className="button">
        Publish a marketplace
      </a>
    </div>
  );
}
