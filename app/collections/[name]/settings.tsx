import type { ReactNode } from "react";
import { LONGEST_WAIT_HOURS, type Collection } from "../../../lib/format/collections.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Field } from "../../_components/fields.tsx";
import { Panel } from "../../_components/panel.tsx";

export function Settings({ collection: { name, description, waitHours } }: { collection: Collection }): ReactNode {
  return (
    <Panel
      title="Settings"
      about="An entry that follows takes a new release once that is this old. One that changes what runs always waits for a curator."
    >
      <ApiForm method="PATCH" path={`/collections/${name}`} submit="Save" done="Saved.">
        <Field
          label="Hours to wait"
          name="waitHours"
          type="number"
          min={0}
          max={LONGEST_WAIT_HOURS}
          step="any"
          defaultValue={waitHours}
          required
        />
        <Field label="Description" name="description" defaultValue={description} maxLength={500} />
      </ApiForm>
    </Panel>
  );
}

export function Curators({ name, curators }: { name: string; curators: string[] }): ReactNode {
  const path = `/collections/${name}/curators`;
  return (
    <Panel title="Curators" about="Each of them can do all that is on this page. So can the operator.">
      {curators.map((email) => (
        <div key={email} className="flex flex-wrap items-center justify-between gap-x-3">
          <span className="min-w-0">{email}</span>
          {curators.length > 1 && (
            <ApiForm
              method="DELETE"
              path={`${path}/${encodeURIComponent(email)}`}
              submit="Remove"
              look="danger"
              confirm={`Stop ${email} curating ${name}?`}
            />
          )}
        </div>
      ))}
      <ApiForm path={path} submit="Add curator">
        <Field label="Email address of an account here" name="email" type="email" required />
      </ApiForm>
    </Panel>
  );
}
