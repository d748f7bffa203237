import type { ChildProcess } from "node:child_process";
import { errorCode } from "../format/errors.ts";

/** Ends a child that was spawned `detached`, together with everything that it started. */
export function endProcessGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, signal);
  } catch (error) {
    // macOS answers EPERM for a group whose members have all exited.
    if (errorCode(error) !== "ESRCH" && errorCode(error) !== "EPERM") throw error;
  }
}
