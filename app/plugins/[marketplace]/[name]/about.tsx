import type { ReactNode } from "react";
import { describeHosts } from "../../../../lib/format/host-wording.ts";
import { plural, revealControls } from "../../../../lib/format/text.ts";
import { TRUST_MEANINGS } from "../../../../lib/format/trust.ts";
import type { PluginDetail } from "../../../../lib/registry/plugins/get-plugin.ts";
import { searchPath } from "../../../../lib/registry/plugins/search-query.ts";
import { Facts, Literal } from "../../../_components/facts.tsx";
import { Section } from "../../../_components/section.tsx";

export function About({ plugin }: { plugin: PluginDetail }): ReactNode {
  const { id, version, author, license, homepage, keywords, dependencies, source, upstream, hosts, tokens } = plugin;
  const { commit, status } = plugin.releases.find((release) => release.version === version) ?? {};
  return (
    <Section title="About">
      <Facts
        facts={{
          Trust: TRUST_MEANINGS[plugin.trust],
          "Loads in":
            hosts.length > 0
              ? describeHosts(hosts).map((host) => <p key={host}>{revealControls(host)}</p>)
              : "No host, as it is published",
          "Adds to every prompt": `About ${plural(tokens, "token")}${plugin.components.mcpServers.length > 0 ? ", and its servers’ tools" : ""}`,
          "Author, by its own word": author && revealControls(author),
          Licence: license && revealControls(license),
          Homepage: homepage && (
            <a href={homepage} rel="nofollow ugc noreferrer" className="link break-all">
              {new URL(homepage).href.replace(/^https:\/\/|\/$/g, "")}
            </a>
          ),
          "Depends on":
            dependencies.length > 0 &&
            dependencies.map(({ marketplace, name, range }, at) => (
              <p key={at}>
                <a href={`/plugins/${marketplace ?? plugin.marketplace}/${name}`} className="link">
                  {name}
                </a>{" "}
                {range && <Literal text={range} />}
              </p>
            )),
          Keywords: keywords.length > 0 && (
            <span className="mt-1 flex flex-wrap gap-1.5">
              {keywords.map((q) => (
                <a
                  key={q}
                  href={searchPath("/search", { q })}
                  className="bg-well text-muted hover:text-ink min-w-0 rounded px-2 py-0.5 text-xs leading-5"
                >
                  {revealControls(q)}
                </a>
              ))}
            </span>
          ),
          [upstream?.pinned ? "Its entry is pinned to" : "Its entry follows"]: upstream && (
            <Literal text={upstream.source} />
          ),
          Source: source && source !== upstream?.source && <Literal text={source} />,
          Commit: !source && commit && <Literal text={commit} />,
          Digest: <Literal text={plugin.digest} />,
          Download: status !== "revoked" && (
            <>
              <a href={plugin.archive} className="link">
                Archive
              </a>{" "}
              ·{" "}
              <a href={`/api/v1/plugins/${id}/spec?version=${encodeURIComponent(version)}`} className="link">
                Install spec
              </a>
            </>
          ),
        }}
      />
    </Section>
  );
}
