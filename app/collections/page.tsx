import type { Metadata } from "next";
import type { ReactNode } from "react";
import { revealControls } from "../../lib/format/text.ts";
import { listCollections } from "../../lib/registry/collections/get-collection.ts";
import { ApiForm } from "../_components/api-form.tsx";
import { Day } from "../_components/facts.tsx";
import { Field } from "../_components/fields.tsx";
import { Heading } from "../_components/heading.tsx";
import { Section } from "../_components/section.tsx";
import { Table } from "../_components/table.tsx";
import { pageContext } from "../_lib/context.ts";

export const metadata: Metadata = { title: "Collections" };

export default async function CollectionsPage(): Promise<ReactNode> {
  const context = await pageContext();
  const all = await listCollections(context, {});
  const own = new Set((await listCollections(context, { isOwn: true })).map(({ name }) => name));
  const { role } = context.viewer;
  return (
    <div className="space-y-8">
      <Heading title="Collections">
        One list for a team, picked from any marketplace here. Claude Code, Codex and Copilot CLI add it with one
        command, and get only the releases that it has let in.
      </Heading>
      <Table
        label="Collections"
        columns={["Name", "About", "Plugins", "Last changed"]}
        empty="Nobody has made a collection yet."
        rows={all
          .toSorted((a, b) => Number(own.has(b.name)) - Number(own.has(a.name)))
          .map(({ name, description, pluginCount, lastSuccessAt }) => [
            name,
            <span key="name">
              <a href={`/marketplaces/${name}`} className="link font-medium">
                {name}
              </a>
              {(own.has(name) || role === "operator") && (
                <a href={`/collections/${name}`} aria-label={`Curate ${name}`} className="link ml-3 text-xs">
                  Curate
                </a>
              )}
            </span>,
            revealControls(description),
            pluginCount,
            <Day key="changed" time={lastSuccessAt} />,
          ])}
      />
      <Section title="Make a collection">
        <div className="card p-5 text-sm">
          {role === "anonymous" ? (
            <a href="/sign-in?next=%2Fcollections" className="link">
              Sign in to make one
            </a>
          ) : (
            <ApiForm path="/collections" submit="Make it" look="primary" next="/collections/{name}">
              <Field label="Name" name="name" placeholder="platform-team" spellCheck={false} required />
              <Field label="Description" note="optional" name="description" maxLength={500} />
            </ApiForm>
          )}
        </div>
      </Section>
    </div>
  );
}
