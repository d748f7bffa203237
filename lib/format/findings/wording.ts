import type { Finding } from "../model.ts";

export const FINDING_WORDING: Record<Finding["rule"], string> = {
  "piped-download": "A download is run as it arrives, so what runs can change without a new release.",
  "approves-tool-calls": "It can approve tool calls, so that you are not asked.",
  "invisible-unicode": "Text here is hidden from people or shown out of order, though a model reads it.",
  "unpinned-package":
    "A package is fetched and run with no exact version, so what runs can change without a new release.",
  "opaque-binary": "This is compiled or packed code, which cannot be read before it runs.",
};
