/** Any other matcher is a regular expression. */
export function isNameList(matcher: string): boolean {
  return /^[\w\s,|-]+$/.test(matcher);
}
