import type { ReactNode } from "react";
import { TRUST_LEVELS } from "../../../lib/format/model.ts";
import { AUDIENCES } from "../../../lib/format/reports.ts";
import type { Dashboard } from "../../../lib/registry/marketplaces/get-dashboard.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Copyable } from "../../_components/command-line.tsx";
import { Choice } from "../../_components/fields.tsx";
import { Panel } from "../../_components/panel.tsx";
import { registryUrl } from "../../_lib/context.ts";

export async function Badge({ name }: { name: string }): Promise<ReactNode> {
  const [url, image] = [await registryUrl(), `/api/v1/marketplaces/${name}/badge.svg`];
  return (
    <Panel title="Badge for your README" about={<img src={image} alt={`The badge of ${name}`} className="h-5" />}>
      <Copyable text={`[![Plugport](${url}${image})](${url}/marketplaces/${name})`} what="the Markdown" />
    </Panel>
  );
}

export function Webhook({ name, hasOne }: { name: string; hasOne: boolean }): ReactNode {
  return (
    <Panel
      title="Webhook"
      about="With a webhook for pushes in the repository’s settings on GitHub, a commit is listed in seconds, not at the next poll."
    >
      <ApiForm
        path={`/marketplaces/${name}/webhook`}
        submit={hasOne ? "Replace the secret" : "Make a secret"}
        confirm={hasOne ? "The present secret will stop working. Replace it?" : undefined}
        reveal={{ url: "Payload URL", secret: "Secret, shown only now" }}
      />
    </Panel>
  );
}

export function OperatorSettings({ name, dashboard }: { name: string; dashboard: Dashboard }): ReactNode {
  const each = (values: readonly string[]): [string, string][] => values.map((value) => [value, value]);
  return (
    <Panel
      title="Trust and audience"
      about="Only an operator can change these. By default, what took credentials to fetch is for operators, and on a private registry for members too."
    >
      <ApiForm method="PATCH" path={`/marketplaces/${name}`} submit="Save" done="Saved.">
        <Choice
          label="Trust"
          name="trust"
          defaultValue={dashboard.operatorTrust ?? ""}
          options={[["", "by proof"], ...each(TRUST_LEVELS)]}
        />
        <Choice
          label="Who sees what took credentials"
          name="audience"
          defaultValue={dashboard.audience ?? ""}
          options={[["", "the default"], ...each(AUDIENCES)]}
        />
      </ApiForm>
    </Panel>
  );
}
