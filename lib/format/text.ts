const decoder = new TextDecoder();

/** Reads UTF-8, without its byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function truncate(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** A value as a message should show it. */
export function quote(value: unknown): string {
  return truncate(JSON.stringify(value) ?? "missing", 120);
}

/** By hand, because loading Intl's data takes a sixth of a short command's time. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** The same order in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

const CONTROL = String.raw`[^\P{Cc}\n\t]|[\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff\u{e0000}-\u{e007f}]`;
/** Emoji, keycaps and some scripts need one or two of these after a character of their own. */
const STRAY_INVISIBLE = String.raw`(?<=^|\p{ASCII}|\p{DI}{2})\p{DI}(?!\u20e3)`;
let concealing: RegExp | undefined;

/** Spells out characters that steer a terminal, or that hide or reorder text. Line feeds and tabs stay. */
export function revealControls(
  text: string,
  spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`,
): string {
  // Compiling the pattern takes longer than printing most results. The two escapes are │ and →.
  return /[^ -~\n\t\u2502\u2192]/.test(text)
    ? text.replace((concealing ??= new RegExp(`${CONTROL}|${STRAY_INVISIBLE}`, "gu")), spell)
    : text;
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./${}-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function hideLogin(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, "$1");
}
