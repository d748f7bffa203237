import type { ReactNode } from "react";
import { CLIENT_IDS } from "../../lib/format/feed/clients.ts";
import { describeHosts, HOST_NAMES } from "../../lib/format/host-wording.ts";
import type { HostSupport } from "../../lib/format/model.ts";
import { revealControls } from "../../lib/format/text.ts";
import type { Commands } from "../../lib/registry/feeds/client-commands.ts";
import { CommandLine } from "./command-line.tsx";

interface Props {
  /** What stands under Plugport's own tab. */
  children: ReactNode;
  commands: Commands;
  /** For one plugin, the clients that load any of it. */
  hosts?: HostSupport[];
}

/** Radio buttons, so that it works by keyboard and with no script. */
export function InstallTabs({ children, commands: { clients, takesToken, obstacle }, hosts }: Props): ReactNode {
  const usable = clients.filter(({ client }) => !hosts || hosts.some(({ host }) => host === client));
  return (
    <>
      <fieldset className="flex min-w-0 flex-wrap gap-x-5 text-sm">
        <legend className="sr-only">Install with</legend>
        <Tab name="Plugport" isFirst>
          {children}
        </Tab>
        {usable.map(({ client, install, update }) => (
          <Tab key={client} name={HOST_NAMES[client]}>
            <CommandLine command={install.join("\n")} />
            {takesToken && (
              <Note>
                It is private. The first line has git ask for a password: give a{" "}
                <a href="/account" className="link">
                  token
                </a>
                , with any user name. Git must have a credential helper to keep it in.
              </Note>
            )}
            {describeHosts(hosts?.filter(({ host, ignores }) => host === client && ignores.length > 0) ?? []).map(
              (words) => (
                <Note key={words}>It loads in {words}.</Note>
              ),
            )}
            {update.length > 0 && (
              <details className="mt-2">
                <summary className="text-muted">To update it</summary>
                <div className="mt-2">
                  <CommandLine command={update.join("\n")} />
                </div>
              </details>
            )}
          </Tab>
        ))}
      </fieldset>
      {obstacle && (
        <Note>
          Not for {CLIENT_IDS.map((client) => HOST_NAMES[client]).join(", ")}. {revealControls(obstacle)}
        </Note>
      )}
    </>
  );
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="text-muted mt-2 text-sm [&_code]:text-ink [&_code]:font-mono [&_code]:text-[13px]">{children}</p>
  );
}

function Tab({ name, isFirst, children }: { name: string; isFirst?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="group contents">
      <label className="text-muted hover:text-ink has-checked:border-accent has-checked:text-ink has-focus-visible:outline-accent relative cursor-pointer border-b-2 border-transparent pb-1.5 has-focus-visible:outline-2">
        <input
          type="radio"
          name="install-with"
          defaultChecked={isFirst}
          className="absolute inset-0 size-full cursor-pointer opacity-0"
        />
        {name}
      </label>
      <div className="border-line order-last hidden min-w-0 basis-full border-t pt-3 group-has-checked:block">
        {children}
      </div>
    </div>
  );
}
