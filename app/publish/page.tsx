import type { Metadata } from "next";
import type { ReactNode } from "react";
import { isOperator } from "../../lib/registry/access.ts";
import { CommandLine } from "../_components/command-line.tsx";
import { Heading } from "../_components/heading.tsx";
import { Section } from "../_components/section.tsx";
import { pageContext, registryFlag } from "../_lib/context.ts";
import { PublishForm } from "./publish-form.tsx";

export const metadata: Metadata = { title: "Publish" };

export default async function PublishPage(): Promise<ReactNode> {
  const { viewer } = await pageContext();
  return (
    <div className="max-w-3xl space-y-8">
      <Heading title="Publish a marketplace">
        Give a git repository that has a marketplace.json. You see the report before anything is listed, and new commits
        are picked up from then on.
      </Heading>
      {viewer.role === "anonymous" ? (
        <p>
          <a href="/sign-in?next=/publish" data-look="primary" className="button">
            Sign in to publish
          </a>
        </p>
      ) : (
        <PublishForm note={isOperator(viewer) ? "(a URL, or a folder on the server)" : "(a public https address)"} />
      )}
      <Section title="From the command line">
        <div className="space-y-2">
          <CommandLine command="plugport validate" />
          <CommandLine command={`plugport marketplace add OWNER/REPO${await registryFlag()}`} />
        </div>
      </Section>
    </div>
  );
}
