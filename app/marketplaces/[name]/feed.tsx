import type { ReactNode } from "react";
import { plural, revealControls } from "../../../lib/format/text.ts";
import type { FeedSummary } from "../../../lib/registry/feeds/client-commands.ts";
import { CommandLine } from "../../_components/command-line.tsx";
import { InstallTabs, Note } from "../../_components/install-tabs.tsx";
import { Section } from "../../_components/section.tsx";
import { registryFlag } from "../../_lib/context.ts";

const MOST_SHOWN = 200;

/** `example` is a plugin for Plugport's own command, which also takes what the feed leaves out. */
export async function Install({
  name,
  feed,
  example,
}: {
  name: string;
  feed: FeedSummary;
  example?: string;
}): Promise<ReactNode> {
  const plugin = feed.example ?? example;
  if (plugin === undefined) return null;
  return (
    <Section title="Install">
      <InstallTabs commands={feed.commands}>
        <CommandLine command={`plugport install ${name}/${plugin}${await registryFlag()}`} />
      </InstallTabs>
      <Note>
        This installs <code>{plugin}</code>. Each plugin’s own page has its commands.
        {feed.name !== name && feed.count > 0 && (
          <>
            {" "}
            The other clients know this marketplace as <code>{feed.name}</code>, since one of them refuses its own name.
          </>
        )}
      </Note>
    </Section>
  );
}

export function LeftOut({ feed: { leftOut } }: { feed: FeedSummary }): ReactNode {
  if (leftOut.length === 0) return null;
  return (
    <Section title="Left out of the feed" aside={plural(leftOut.length, "plugin")}>
      <ul className="card space-y-3 p-5 text-sm">
        {leftOut.slice(0, MOST_SHOWN).map(({ name, reason }) => (
          <li key={name}>
            <p className="font-medium">{name}</p>
            <p className="text-muted">{revealControls(reason)}</p>
          </li>
        ))}
        {leftOut.length > MOST_SHOWN && (
          <li className="text-muted">And {leftOut.length - MOST_SHOWN} more. Each one’s own page says why.</li>
        )}
      </ul>
    </Section>
  );
}
