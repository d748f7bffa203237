import type { Metadata } from "next";
import type { ReactNode } from "react";
import { plural, revealControls } from "../../lib/format/text.ts";
import { LONGEST_REASON } from "../../lib/format/withdrawn.ts";
import { listMarketplaces } from "../../lib/registry/marketplaces/get-marketplaces.ts";
import { listRevokedDigests } from "../../lib/registry/withdrawal/revoke-digest.ts";
import { ApiForm } from "../_components/api-form.tsx";
import { Day, Literal } from "../_components/facts.tsx";
import { Field } from "../_components/fields.tsx";
import { MarketplaceBadge } from "../_components/marketplace-badge.tsx";
import { Section } from "../_components/section.tsx";
import { StepLinks } from "../_components/step-links.tsx";
import { SyncState } from "../_components/sync-state.tsx";
import { Table } from "../_components/table.tsx";
import { operatorContext, type SearchParams } from "../_lib/context.ts";
import { readSearch } from "../_lib/search-params.ts";
import { AdminPage, Filter } from "./admin-page.tsx";

export const metadata: Metadata = { title: "Marketplaces · Operator" };

const PAGE = 100;

export default async function MarketplacesPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>;
}): Promise<ReactNode> {
  const context = await operatorContext();
  const { q, page } = readSearch(await searchParams);
  const all = (await listMarketplaces(context)).filter(({ name, source }) =>
    `${name} ${source}`.toLowerCase().includes(q.toLowerCase()),
  );
  const to = (number: number): string => `/admin?q=${encodeURIComponent(q)}&page=${number}`;
  return (
    <AdminPage tab="Marketplaces">
      <Section title={plural(all.length, "marketplace")} aside="Open one to set its trust and audience, or remove it.">
        <Filter label="Name or source" q={q} />
        <Table
          label="Marketplaces"
          columns={["Name", "Trust", "Plugins", "Last sync", "Source"]}
          empty="None matches."
          rows={all.slice((page - 1) * PAGE, page * PAGE).map((marketplace) => [
            marketplace.name,
            <a key="name" href={`/dashboard/${marketplace.name}`} className="link font-medium">
              {marketplace.name}
            </a>,
            <span key="trust">
              <MarketplaceBadge marketplace={marketplace} />{" "}
              {marketplace.private && <span className="text-muted">private</span>}
            </span>,
            marketplace.pluginCount,
            <SyncState key="sync" marketplace={marketplace} />,
            <Literal key="source" text={marketplace.source ?? ""} />,
          ])}
        />
        <StepLinks previous={page > 1 && to(page - 1)} next={page * PAGE < all.length && to(page + 1)} />
      </Section>
      <Section title="Revoked everywhere" aside="For every plugin that has these files, now or later.">
        <div className="card mb-4 p-5">
          <ApiForm path="/revocations" submit="Revoke everywhere" look="danger">
            <Field label="Digest" name="digest" placeholder="sha256:…" spellCheck={false} required />
            <Field label="Reason" name="reason" maxLength={LONGEST_REASON} required />
          </ApiForm>
        </div>
        <Table
          label="Revoked digests"
          columns={["Digest", "Reason", "Since", "Action"]}
          empty="No digest is revoked everywhere."
          rows={(await listRevokedDigests(context)).map(({ digest, reason, at }) => [
            digest,
            <Literal key="digest" text={digest} />,
            revealControls(reason),
            <Day key="at" time={at} />,
            <ApiForm
              key="undo"
              method="DELETE"
              path={`/revocations/${digest}`}
              submit="Undo"
              confirm="Serve these files again?"
            />,
          ])}
        />
      </Section>
    </AdminPage>
  );
}
