import type { ReactNode } from "react";
import { Section } from "./section.tsx";

export function Panel({ title, about, children }: { title: string; about: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Section title={title}>
      <div className="card space-y-3 p-5 text-sm">
        <p className="text-muted">{about}</p>
        {children}
      </div>
    </Section>
  );
}
