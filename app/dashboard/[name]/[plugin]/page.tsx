import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { revealControls } from "../../../../lib/format/text.ts";
import { isReused } from "../../../../lib/format/version.ts";
import { LONGEST_REASON, WITHDRAWALS, type WithdrawalKind } from "../../../../lib/format/withdrawn.ts";
import { getMarketplace } from "../../../../lib/registry/marketplaces/get-marketplaces.ts";
import { getPlugin } from "../../../../lib/registry/plugins/get-plugin.ts";
import { ApiForm } from "../../../_components/api-form.tsx";
import { Day } from "../../../_components/facts.tsx";
import { Field } from "../../../_components/fields.tsx";
import { Heading } from "../../../_components/heading.tsx";
import { Section } from "../../../_components/section.tsx";
import { accountContext, orNotFound } from "../../../_lib/context.ts";

interface Props {
  params: Promise<{ name: string; plugin: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Manage ${(await params).plugin}` };
}

export default async function ManagePluginPage({ params }: Props): Promise<ReactNode> {
  const context = await accountContext();
  const { name: marketplace, plugin: name } = await params;
  const plugin = await orNotFound(() => getPlugin(context, { marketplace, name }, null));
  const { id, releases } = plugin;
  if (plugin.origin || !(await getMarketplace(context, marketplace)).managed)
    redirect(`/dashboard/${plugin.marketplace}`);
  return (
    <div className="max-w-3xl space-y-8">
      <Heading
        title={plugin.name}
        above={
          <a href={`/dashboard/${plugin.marketplace}`} className="link text-sm">
            {plugin.marketplace}
          </a>
        }
      >
        A reason is shown on{" "}
        <a href={`/plugins/${id}`} className="link">
          its page
        </a>{" "}
        and to everyone who has it installed.
      </Heading>
      <Section title="The whole plugin">
        <div className="card space-y-5 p-5">
          <Withdrawal how="deprecate" id={id} reason={plugin.deprecated} />
          <Withdrawal how="delist" id={id} reason={plugin.delisted} />
        </div>
      </Section>
      <Section title="Releases">
        <div className="card divide-line divide-y">
          {releases.map(({ version, declaredVersion, status, reason, current, createdAt }) => (
            <details key={version} aria-label={version} open={current} className="px-5 py-3">
              <summary className="text-sm">
                <span className="font-mono text-[13px] font-medium">{version}</span>{" "}
                <span className="text-muted">
                  · <Day time={createdAt} />
                  {current && " · current"}
                </span>
                {isReused(declaredVersion, version) && (
                  <span className="text-caution"> · same version, new content</span>
                )}
                {status !== "active" && <span className="text-danger"> · {status}</span>}
              </summary>
              <div className="space-y-5 py-3">
                {status !== "revoked" && <Withdrawal how="yank" id={id} version={version} reason={reason} />}
                <Withdrawal how="revoke" id={id} version={version} reason={status === "revoked" ? reason : null} />
              </div>
            </details>
          ))}
        </div>
      </Section>
    </div>
  );
}

interface WithdrawalProps {
  how: WithdrawalKind;
  id: string;
  version?: string;
  /** Present if it is withdrawn so already. */
  reason?: string | null;
}

function Withdrawal({ how, id, version, reason }: WithdrawalProps): ReactNode {
  const { state, effect } = WITHDRAWALS[how];
  const path = `/plugins/${id}/${how}`;
  return reason ? (
    <ApiForm
      key="undo"
      method="DELETE"
      path={version ? `${path}?version=${encodeURIComponent(version)}` : path}
      submit="Undo"
    >
      <p className="min-w-0 grow self-center text-sm">
        {capitalized(state)}: “{revealControls(reason)}”
      </p>
    </ApiForm>
  ) : (
    <ApiForm
      key="do"
      path={path}
      values={{ version }}
      submit={capitalized(how)}
      look={how === "revoke" ? "danger" : "plain"}
    >
      <Field label={`Reason to ${how}`} note={`· ${effect}`} name="reason" maxLength={LONGEST_REASON} required />
    </ApiForm>
  );
}

function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
