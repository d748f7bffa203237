import type { Format } from "../../model.ts";
import { CLAUDE } from "./claude.ts";
import { DOWNCITY, KODINE } from "./code-package.ts";
import type { FormatReader } from "./parts.ts";
import { SUPERQODE } from "./superqode.ts";

export const READERS: Record<Format, FormatReader> = {
  claude: CLAUDE,
  kodine: KODINE,
  superqode: SUPERQODE,
  downcity: DOWNCITY,
};
