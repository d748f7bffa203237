import type { Command } from "commander";

/** Loads a command's code only when it is called, and hands it its arguments and then all options. */
export function onDemand(
  load: () => Promise<(...inputs: never[]) => Promise<void> | void>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    await Reflect.apply(await load(), undefined, [...this.processedArgs, this.optsWithGlobals()]);
  };
}
