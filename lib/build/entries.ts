// The one bundle's entry. Each part is evaluated only when it is asked for.
export const cli = (): unknown => require("../cli/main.ts");
export const host = (): typeof import("../host/index.ts") => require("../host/index.ts");
export const kodine = (): unknown => require("../host/adapters/kodine/index.ts");
export const downcity = (): unknown => require("../host/adapters/downcity/index.ts");
