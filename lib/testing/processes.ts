import { execFileSync } from "node:child_process";

/** Zombies are left out: in a container, nothing may be there to collect them. */
function livingProcesses() {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

export const isRunning = (pid: number) => livingProcesses().some((each) => each.pid === pid);

export function descendantsOf(root: number, all = livingProcesses()): number[] {
  return all.filter(({ parent }) => parent === root).flatMap(({ pid }) => [pid, ...descendantsOf(pid, all)]);
}
