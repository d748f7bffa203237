import type { ReactNode } from "react";
import { hostsWithManifest } from "../../../../lib/format/plugin/hosts.ts";
import { listCollections } from "../../../../lib/registry/collections/get-collection.ts";
import { commandsForPlugin } from "../../../../lib/registry/feeds/client-commands.ts";
import type { PluginDetail } from "../../../../lib/registry/plugins/get-plugin.ts";
import { ApiForm } from "../../../_components/api-form.tsx";
import { CommandLine } from "../../../_components/command-line.tsx";
import { InstallTabs, Note } from "../../../_components/install-tabs.tsx";
import { Section } from "../../../_components/section.tsx";
import { pageContext, registryFlag, registryUrl } from "../../../_lib/context.ts";

/** `request` names this release, with its version unless it is the one that the id means. */
interface Props {
  plugin: PluginDetail;
  request: string;
}

export async function Install({ plugin, request }: Props): Promise<ReactNode> {
  const commands = await commandsForPlugin(await pageContext(), plugin, await registryUrl());
  const hosts = plugin.format === "claude" ? hostsWithManifest(plugin.components) : plugin.hosts;
  return (
    <Section title="Install">
      <InstallTabs commands={commands} hosts={hosts}>
        <CommandLine command={`plugport install ${request}${await registryFlag()}`} />
        <Note>
          Run <code>plugport trust yes</code> once in your project first. Nothing runs until{" "}
          <code>plugport enable {plugin.name}</code>.
        </Note>
      </InstallTabs>
    </Section>
  );
}

export async function AddToCollection({ plugin, request }: Props): Promise<ReactNode> {
  const context = await pageContext();
  const own = context.viewer.userId === null ? [] : await listCollections(context, { isOwn: true });
  const others = own.filter(({ name }) => name !== plugin.marketplace);
  if (others.length === 0) return null;
  return (
    <Section title="Your collections">
      <div className="space-y-2">
        {others.map(({ name }) => (
          <ApiForm
            key={name}
            path={`/collections/${name}/entries`}
            values={{ plugins: [request] }}
            submit={`Add to ${name}`}
            next={`/collections/${name}`}
          />
        ))}
      </div>
    </Section>
  );
}
