/** For the end of a command's help. */
export function examplesOf(...commands: string[]): string {
  return ["", "Examples:", ...commands.map((command) => `  plugport ${command}`)].join("\n");
}
