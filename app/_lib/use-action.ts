import { useState, useSyncExternalStore } from "react";
import { isPlugportError } from "../../lib/format/errors.ts";
import { progressOf } from "../../lib/format/job-wording.ts";
import type { Failure, Job } from "../../lib/format/reports.ts";

export interface Action {
  /** False while it is under way, and until the page's scripts run: a plain submit would go nowhere. */
  isReady: boolean;
  progress: string | null;
  failure: Failure | null;
  run: (work: (onProgress: (job: Job) => void) => Promise<void>) => void;
}

const UNREACHABLE = { code: "unreachable", message: "The registry gave no answer.", hint: "Try again in a moment." };
const never = () => () => {};

export function useAction(): Action {
  const isLive = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  const [isBusy, setBusy] = useState(false);
  const [progress, setProgress] = useState<string | null>(null);
  const [failure, setFailure] = useState<Failure | null>(null);
  const run: Action["run"] = (work) => {
    setBusy(true);
    setFailure(null);
    void work((job) => setProgress(progressOf(job)))
      .catch((error: unknown) => setFailure(isPlugportError(error) ? error : UNREACHABLE))
      .finally(() => {
        setBusy(false);
        setProgress(null);
      });
  };
  return { isReady: isLive && !isBusy, progress, failure, run };
}
