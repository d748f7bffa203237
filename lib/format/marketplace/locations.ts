export const CLAUDE_MARKETPLACE = ".claude-plugin/marketplace.json";

/** Where a marketplace file may be, in order of precedence. */
export const MARKETPLACE_FILES = [
  ".kairo-plugin/marketplace.json",
  CLAUDE_MARKETPLACE,
  ".github/plugin/marketplace.json",
  ".agents/plugins/marketplace.json",
  ".cursor-plugin/marketplace.json",
  "marketplace.json",
  ".plugin/marketplace.json",
];

/** How capabilities cite a plugin's entry, wherever it was written: the host sees the entry without its file. */
export const ENTRY_FILE = "marketplace.json";

/** The marketplace's root, given the path of its file: "" or a path that ends where the file's usual place begins. */
export function marketplaceRootOf(file: string): string {
  const usual =
    MARKETPLACE_FILES.find((place) => place !== ENTRY_FILE && `/${file}`.endsWith(`/${place}`)) ??
    file.split("/").at(-1) ??
    "";
  return file.slice(0, -usual.length).replace(/(?<=.)\/$/, "");
}
