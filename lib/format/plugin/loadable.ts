/** Whether a loose file is code to load, as opposed to declarations or a test. */
export function isLoadable(path: string): boolean {
  return /(?<!\.(d|test|spec))\.[cm]?[jt]s$/i.test(path);
}
