import type { ReactNode } from "react";
import { SCOPE_MEANINGS } from "../../lib/format/accounts.ts";
import { plural, revealControls } from "../../lib/format/text.ts";
import { listTokens } from "../../lib/registry/accounts/tokens.ts";
import type { Context } from "../../lib/registry/registry.ts";
import { ApiForm } from "../_components/api-form.tsx";
import { CommandLine } from "../_components/command-line.tsx";
import { Day } from "../_components/facts.tsx";
import { Choice, Field } from "../_components/fields.tsx";
import { Section } from "../_components/section.tsx";
import { Table } from "../_components/table.tsx";
import { registryFlag } from "../_lib/context.ts";

const LIFETIMES = [1, 7, 30, 90, 365];

export async function Tokens({ context }: { context: Context }): Promise<ReactNode> {
  const tokens = await listTokens(context);
  return (
    <Section title="Tokens">
      <div className="space-y-4">
        <div className="card space-y-4 p-5">
          <ApiForm path="/tokens" submit="Make a token" look="primary" reveal={{ token: "Your token, shown only now" }}>
            <Field label="Token name" name="name" placeholder="laptop" maxLength={100} required />
            <Choice
              label="Expires in"
              name="days"
              defaultValue="90"
              options={LIFETIMES.map((days) => [String(days), plural(days, "day")])}
            />
            <fieldset className="my-1 basis-full space-y-1 text-sm">
              <legend className="mb-1 font-medium">Scopes</legend>
              {context.viewer.scopes.map((scope) => (
                <label key={scope} className="flex items-baseline gap-2">
                  <input
                    type="checkbox"
                    name="scopes"
                    value={scope}
                    defaultChecked={scope === "read"}
                    disabled={scope === "read"}
                    className="accent-accent translate-y-0.5"
                  />
                  <span>
                    {scope} <span className="text-muted">· {SCOPE_MEANINGS[scope]}</span>
                  </span>
                </label>
              ))}
            </fieldset>
          </ApiForm>
          <p className="text-muted text-sm">Give it to the command line, which asks for it:</p>
          <CommandLine command={`plugport login${await registryFlag()}`} />
        </div>
        <Table
          label="Your tokens"
          columns={["Name", "Scopes", "Expires", "Last used", "Action"]}
          empty="You have no token."
          rows={tokens.map(({ id, name, scopes, expiresAt, lastUsedAt }) => [
            id,
            revealControls(name),
            scopes.join(", "),
            <Day key="expires" time={expiresAt} />,
            lastUsedAt ? <Day key="used" time={lastUsedAt} /> : "Never",
            <ApiForm key="delete" method="DELETE" path={`/tokens/${id}`} submit="Delete" look="danger" />,
          ])}
        />
      </div>
    </Section>
  );
}
