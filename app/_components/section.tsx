import { useId, type ReactNode } from "react";

interface Props {
  title: string;
  id?: string;
  /** Stands at the far end of the heading. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, id, aside, children }: Props): ReactNode {
  const heading = useId();
  return (
    <section id={id} aria-labelledby={heading} className="min-w-0 scroll-mt-6">
      <div className="mb-3 flex items-baseline justify-between gap-4">
        <h2 id={heading} className="font-semibold tracking-tight">
          {title}
        </h2>
        {aside && <p className="text-muted text-sm">{aside}</p>}
      </div>
      {children}
    </section>
  );
}
