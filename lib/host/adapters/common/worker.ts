import type { ChildProcess } from "node:child_process";
import { Socket } from "node:net";

const LAST_CHARACTERS = 2000;
/** For its last output, which something that it started could hold open for ever. */
const DRAIN_MS = 100;

/** For a child that lives long. It does not keep this process alive, and `onEnd` hears once why it has ended. */
export function watchWorker(child: ChildProcess, onEnd: (why: string) => void): void {
  let said = "";
  let hasEnded = false;
  function end(why: string): void {
    if (!hasEnded) onEnd(said.trim() ? `${why}: ${said.trim()}` : why);
    hasEnded = true;
  }
  const exited = (status: number | null, signal: string | null): void =>
    end(status === null ? `it was ended by ${signal}` : `it exited with ${status}`);
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-LAST_CHARACTERS)));
  child.on("error", (error) => end(`it could not start (${error.message})`)).on("close", exited);
  child.on("exit", (status, signal) => setTimeout(exited, DRAIN_MS, status, signal).unref());
  child.unref();
  for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
}
