import type { ReactNode } from "react";
import { SearchForm } from "./search-form.tsx";

export function DeadEnd({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="mx-auto max-w-xl space-y-4 py-16">
      <h1 className="text-3xl font-semibold tracking-tight">{title}</h1>
      <p className="text-muted">{children}</p>
      <SearchForm />
    </div>
  );
}
