import type { ReactNode } from "react";
import { ApiForm } from "./api-form.tsx";
import { Panel } from "./panel.tsx";

/** For a marketplace or a collection. */
export function Removal({ name, about }: { name: string; about: string }): ReactNode {
  return (
    <Panel title="Remove" about={about}>
      <ApiForm
        method="DELETE"
        path={`/marketplaces/${name}`}
        submit={`Remove ${name}`}
        look="danger"
        confirm={`Stop listing and serving ${name}?`}
        next="/dashboard"
      />
    </Panel>
  );
}
