import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export function Notice({ isDanger, children }: { isDanger?: boolean; children: ReactNode }): ReactNode {
  return (
    <p
      className={`flex gap-2.5 rounded-lg px-4 py-3 text-sm ${isDanger ? "bg-danger-soft text-danger" : "bg-caution-soft text-caution"}`}
    >
      <TriangleAlert aria-hidden size={16} className="mt-[3px] shrink-0" />
      <span className="min-w-0">{children}</span>
    </p>
  );
}
