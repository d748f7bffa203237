import type { ReactNode } from "react";

interface Props {
  title: string;
  /** Stands above the title. */
  above?: ReactNode;
  beside?: ReactNode;
  children?: ReactNode;
}

export function Heading({ title, above, beside, children }: Props): ReactNode {
  return (
    <header className="max-w-3xl space-y-2">
      {above}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h1 className="min-w-0 text-3xl font-semibold tracking-tight">{title}</h1>
        {beside}
      </div>
      {children && <p className="text-muted text-base">{children}</p>}
    </header>
  );
}
