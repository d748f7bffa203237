import type { Command } from "commander";

/** Loads a command's code only when it is called, and hands it its arguments and then all options. */
export function onDemand(
  load: () => Promise<(...inputs: never[]) => Promise<void> | void>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    await Reflect.apply(await load(), undefined, [...this.processedArgs, this.optsWithGlobals()]);
  };
}

/** Bad usage unless one of these options is given. */
export function requireOneOf(...names: string[]): (command: Command) => void {
  return (command) => {
    if (!names.some((name) => String(command.opts()[name] ?? "").trim()))
      command.error(`error: give --${names.join(" or --")}`);
  };
}
