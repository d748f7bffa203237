import type { ReactNode } from "react";

export function StepLinks({ previous, next }: { previous?: string | false; next?: string | false }): ReactNode {
  if (!previous && !next) return null;
  return (
    <nav aria-label="Pages" className="mt-4 flex gap-5 text-sm">
      {previous && (
        <a rel="prev" href={previous} className="link">
          Previous
        </a>
      )}
      {next && (
        <a rel="next" href={next} className="link">
          Next
        </a>
      )}
    </nav>
  );
}
