// A plugin's code may start processes by itself. Node announces each, and the call stack shows whose it is.
import { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { pathToFileURL } from "node:url";
import { isObject } from "../../../format/json/json-node.ts";
import type { Lifetime } from "../../runtime/lifetime.ts";

interface Owner {
  files: string[];
  /** Null for a loose file, whose folder may hold anything, the embedder's own code included. */
  folder: string | null;
  lifetime: Lifetime;
}

const CHANNEL = "child_process";
const FRAMES = 40;
const owners = new Set<Owner>();

export function adoptChildren(files: string[], folder: string | null, lifetime: Lifetime): void {
  const owner = { files, folder, lifetime };
  if (owners.size === 0) subscribe(CHANNEL, onChild);
  owners.add(owner);
  lifetime.onEnd(() => owners.delete(owner) && owners.size === 0 && unsubscribe(CHANNEL, onChild));
}

function onChild(message: unknown): void {
  const child = isObject(message) && message.process;
  if (!(child instanceof ChildProcess)) return;
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = FRAMES;
  // Only the calls that led straight here: a port that a plugin awaits starts the embedder's processes.
  const [frames = ""] = String(new Error().stack).split(/\n\s*at async /);
  Error.stackTraceLimit = stackTraceLimit;
  const isOnStack = (path: string): boolean => frames.includes(path) || frames.includes(pathToFileURL(path).href);
  const isOwner = ({ files, folder }: Owner): boolean =>
    files.some(isOnStack) || (folder !== null && isOnStack(`${folder}/`));
  // Where two runtimes have the same plugin, the stack cannot say which of them it was.
  const [owner, rival] = [...owners].filter(isOwner);
  if (owner && !rival) owner.lifetime.processes.adopt(child);
}
