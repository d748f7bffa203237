import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { revealControls } from "../../../lib/format/text.ts";
import { getDashboard } from "../../../lib/registry/marketplaces/get-dashboard.ts";
import { getMarketplace } from "../../../lib/registry/marketplaces/get-marketplaces.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Facts, Literal, Moment } from "../../_components/facts.tsx";
import { Heading } from "../../_components/heading.tsx";
import { IndexProblems } from "../../_components/index-problems.tsx";
import { Notice } from "../../_components/notice.tsx";
import { Removal } from "../../_components/removal.tsx";
import { TrustBadge } from "../../_components/trust-badge.tsx";
import { accountContext, orNotFound, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";
import { PluginTable } from "./plugin-table.tsx";
import { ProveControl } from "./prove-control.tsx";
import { Badge, OperatorSettings, Webhook } from "./settings.tsx";

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<SearchParams>;
}

const PROOFS = { github: "Permission to push on GitHub", code: "A code in the repository" };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Manage ${(await params).name}` };
}

export default async function ManagePage({ params, searchParams }: Props): Promise<ReactNode> {
  const context = await accountContext();
  const marketplace = await orNotFound(async () => getMarketplace(context, (await params).name));
  const { name, trust, source, commit, proof, report, error } = marketplace;
  if (marketplace.collection) redirect(`/collections/${name}`);
  const heading = (
    <Heading
      title={name}
      above={
        <a href={`/marketplaces/${name}`} className="link text-sm">
          Its public page
        </a>
      }
      beside={<TrustBadge trust={trust} />}
    />
  );
  if (!marketplace.managed)
    return (
      <div className="max-w-3xl space-y-8">
        {heading}
        <ProveControl
          context={context}
          marketplace={marketplace}
          title="Is this yours? Prove control to take it over"
        />
      </div>
    );

  const { page } = readSearch({ page: (await searchParams).page });
  const dashboard = await getDashboard(context, name, page);
  const isOperator = context.viewer.role === "operator";
  return (
    <div className="space-y-8">
      {heading}
      {error && !marketplace.frozen && (
        <Notice>
          The last sync failed, at <Moment time={marketplace.lastAttemptAt} />. {revealControls(error)}
        </Notice>
      )}
      {dashboard.frozen.map(({ repository, isOwn, message }) => (
        <div key={repository} className="space-y-2">
          <Notice>Frozen: {message}</Notice>
          {(isOperator || (!isOwn && proof)) && (
            <ApiForm
              path={`/marketplaces/${name}/accept`}
              values={{ repository }}
              submit={`Accept ${repository}`}
              confirm={`Whoever has ${repository} now will publish under ${name}. Accept that?`}
              isJob
            />
          )}
        </div>
      ))}
      <div className="grid gap-10 lg:grid-cols-[1fr_18rem]">
        <div className="min-w-0 space-y-8">
          {(!proof || marketplace.frozen) && (!isOperator || !dashboard.publisher) && (
            <ProveControl context={context} marketplace={marketplace} title="Prove control to have it verified" />
          )}
          <PluginTable marketplace={name} dashboard={dashboard} page={page} />
          {report && <IndexProblems report={report} isForPublisher />}
          <Badge name={name} />
          {dashboard.isOnGitHub && <Webhook name={name} hasOne={dashboard.hasWebhook} />}
          {isOperator && <OperatorSettings name={name} dashboard={dashboard} />}
          <Removal
            name={name}
            about="Its pages and files are no longer served, so lockfiles that name it stop restoring. Its name and versions stay taken."
          />
        </div>
        <div className="min-w-0 space-y-5 max-lg:order-first">
          <ApiForm path={`/marketplaces/${name}/sync`} submit="Re-index now" isJob done="It is up to date." />
          <Facts
            facts={{
              "Last sync": <Moment time={marketplace.lastSuccessAt} />,
              Source: source && <Literal text={source} />,
              Commit: commit && <Literal text={commit} />,
              "Managed by": dashboard.publisher ?? "The operator",
              "Control proved by": proof && PROOFS[proof],
            }}
          />
        </div>
      </div>
    </div>
  );
}
