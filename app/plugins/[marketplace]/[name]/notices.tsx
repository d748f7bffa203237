import type { ReactNode } from "react";
import { revealControls } from "../../../../lib/format/text.ts";
import type { PluginDetail } from "../../../../lib/registry/plugins/get-plugin.ts";
import { lastGoodOf } from "../../../../lib/registry/withdrawal/status.ts";
import { Day } from "../../../_components/facts.tsx";
import { Notice } from "../../../_components/notice.tsx";

/** All that keeps this from being the plugin's plain, current release. */
export function Notices({ plugin }: { plugin: PluginDetail }): ReactNode {
  const { id, version, releases, renamedTo, delistedAt, delisted, deprecated, reason } = plugin;
  const current = releases.find((release) => release.current);
  const status = releases.find((release) => release.version === version)?.status;
  const lastGood = lastGoodOf(releases);
  const link = (href: string, text: string): ReactNode => (
    <a href={href} className="underline">
      {text}
    </a>
  );
  return (
    <>
      {status !== "active" && (
        <Notice isDanger={status === "revoked"}>
          This release is {status}: “{revealControls(reason ?? "")}”.{" "}
          {status === "revoked" ? "Its files are no longer served." : "A lockfile or its exact version still gets it."}
          {lastGood && (
            <> The last good release is {link(`/plugins/${id}?version=${encodeURIComponent(lastGood)}`, lastGood)}.</>
          )}
        </Notice>
      )}
      {deprecated && <Notice>This plugin is deprecated: “{revealControls(deprecated)}”.</Notice>}
      {renamedTo && (
        <Notice>
          This plugin is now {link(`/plugins/${renamedTo}`, renamedTo)}. Its releases still install by version under
          this name.
        </Notice>
      )}
      {!current && !renamedTo && (
        <Notice>
          {delisted
            ? `This plugin is delisted: “${revealControls(delisted)}”`
            : "Its marketplace no longer lists this plugin"}
          {!delisted && delistedAt && (
            <>
              , since <Day time={delistedAt} />
            </>
          )}
          . Its releases still install by version.
        </Notice>
      )}
      {current && current.version !== version && (
        <Notice>This is not the current release, which is {link(`/plugins/${id}`, current.version)}.</Notice>
      )}
    </>
  );
}
