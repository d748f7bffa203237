import type { Job } from "./reports.ts";

const STEPS = {
  fetching: "Fetching",
  reading: "Reading the plugins of",
  following: "Fetching the entries of",
  publishing: "Publishing",
};

export function progressOf({ status, progress, source }: Job): string {
  const count = progress?.total ? `[${progress.done}/${progress.total}] ` : "";
  return `${count}${status === "queued" ? "Waiting to index" : STEPS[progress?.step ?? "fetching"]} ${source}`;
}
