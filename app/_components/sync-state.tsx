import type { ReactNode } from "react";
import type { Marketplace } from "../../lib/format/reports.ts";
import { Moment } from "./facts.tsx";

export function SyncState({ marketplace: { frozen, error, lastSuccessAt } }: { marketplace: Marketplace }): ReactNode {
  return (
    <>
      <Moment time={lastSuccessAt} />
      {(frozen || error) && <span className="text-danger block">{frozen ? "Frozen" : "The last try failed"}</span>}
    </>
  );
}
