import type { z } from "zod";

/** Zod takes longer to load than all the rest of a start, and few plugins have tools. */
export function loadZod(): typeof z {
  const zod: typeof import("zod") = require("zod");
  return zod.z;
}
