import type { ReactNode } from "react";
import { attempt } from "../../../lib/format/attempt.ts";
import { isPlugportError } from "../../../lib/format/errors.ts";
import type { Marketplace } from "../../../lib/format/reports.ts";
import { getProofWays } from "../../../lib/registry/ownership/verify-marketplace.ts";
import type { Context } from "../../../lib/registry/registry.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { CommandLine } from "../../_components/command-line.tsx";
import { Section } from "../../_components/section.tsx";

export async function ProveControl({
  context,
  marketplace: { name, frozen },
  title,
}: {
  context: Context;
  marketplace: Marketplace;
  title: string;
}): Promise<ReactNode> {
  const ways = await attempt(() => getProofWays(context, name));
  if (isPlugportError(ways))
    return (
      context.viewer.role !== "operator" && (
        <p className="text-muted">
          {ways.message} {ways.hint}
        </p>
      )
    );
  const { file, code, github } = ways;
  // A former owner's code may still be in a repository that has changed hands.
  if (frozen && !github) return null;
  return (
    <Section title={title}>
      <div className="card space-y-3 p-5 text-sm">
        {github === "connected" && <p>If your GitHub account may push to the repository, just verify.</p>}
        {github === "available" && (
          <ApiForm path="/sign-in/github" values={{ next: `/dashboard/${name}` }} submit="Connect GitHub" next="answer">
            <p className="grow self-center">If you may push to the repository, GitHub can vouch for you.</p>
          </ApiForm>
        )}
        {!frozen && (
          <>
            <p>
              {github ? "Or push" : "Push"} your code to the default branch, in the repository’s root. It is no secret,
              and it counts for as long as it stays there.
            </p>
            <CommandLine
              command={`echo ${code} >> ${file} && git add ${file} && git commit -m "Prove control to Plugport" ${file} && git push`}
            />
          </>
        )}
        <ApiForm path={`/marketplaces/${name}/verify`} submit="Verify" look="primary" isJob />
      </div>
    </Section>
  );
}
