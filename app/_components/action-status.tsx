import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../../lib/format/reports.ts";
import { revealControls } from "../../lib/format/text.ts";

export function ActionStatus({ progress, failure }: { progress?: string | null; failure: Failure | null }): ReactNode {
  return (
    <>
      {progress && (
        <output className="text-muted flex basis-full items-center gap-2 text-sm">
          <LoaderCircle aria-hidden size={15} className="shrink-0 motion-safe:animate-spin" />
          <span className="min-w-0">{revealControls(progress)}</span>
        </output>
      )}
      {failure && (
        <p role="alert" className="text-danger min-w-0 basis-full text-sm">
          {revealControls(failure.message)} <span className="text-muted">{revealControls(failure.hint)}</span>
        </p>
      )}
    </>
  );
}
