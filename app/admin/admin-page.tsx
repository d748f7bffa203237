import type { ReactNode } from "react";
import { Field } from "../_components/fields.tsx";
import { Heading } from "../_components/heading.tsx";

const TABS = {
  Marketplaces: "/admin",
  Users: "/admin/users",
  "Failing jobs": "/admin/jobs",
  "Audit log": "/admin/audit",
};

/** Not a layout, since Next can render a page without its layout, and each page checks the viewer itself. */
export function AdminPage({ tab, children }: { tab: keyof typeof TABS; children: ReactNode }): ReactNode {
  return (
    <div className="space-y-8">
      <Heading title={tab} above={<p className="eyebrow">Operator</p>} />
      <nav aria-label="Operator" className="border-line flex flex-wrap gap-x-6 border-b text-sm">
        {Object.entries(TABS).map(([name, href]) => (
          <a
            key={name}
            href={href}
            aria-current={name === tab && "page"}
            className="text-muted hover:text-ink aria-[current=page]:border-accent aria-[current=page]:text-ink -mb-px border-b-2 border-transparent pb-2"
          >
            {name}
          </a>
        ))}
      </nav>
      {children}
    </div>
  );
}

export function Filter({ label, q }: { label: string; q: string | undefined }): ReactNode {
  return (
    <form className="mb-3 flex max-w-md items-end gap-3">
      <Field label={label} hidesLabel placeholder={label} type="search" name="q" defaultValue={q} maxLength={200} />
      <button type="submit" data-look="plain" className="button">
        Filter
      </button>
    </form>
  );
}
