import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="bg-caution-soft text-caution flex gap-2.5 rounded-lg px-4 py-3 text-sm">
      <TriangleAlert aria-hidden size={16} className="mt-[3px] shrink-0" />
      <span className="min-w-0">{children}</span>
    </p>
  );
}
