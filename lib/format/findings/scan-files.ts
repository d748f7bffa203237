// Bytes are searched as Latin-1, which needs no decoding and finds the same in any file, however it is named.
import type { Finding } from "../model.ts";
import { decodeText, truncate } from "../text.ts";
import type { PluginFile } from "../tree/files.ts";

// Every repeat is bounded, so that no text takes more than linear time. A no-break space is two bytes.
const GAP = String.raw`[ \t\xc2\xa0]{0,20}`;
const FLAGS = String.raw`(?:${GAP}-(?:u \w{1,20}|\w{1,20})){0,4}`;
const ADDRESS = String.raw`(?:https?://|\$|[a-z0-9]\.[a-z]{2,20}/|[a-z0-9]\.(?:com|org|net|io|dev|sh|ai)\b)`;
const SHELL = String.raw`(?:ba|z|da|k)?sh`;
const PIPE = String.raw`\|${GAP}(?:\\?\r?\n${GAP})?`;
const LAUNCHER = String.raw`(?:tee [^|\n]{1,200}${PIPE})?(?:sudo${FLAGS}${GAP})?(?:env )?(?:\w{1,60}=\S{1,200} ){0,5}(?:/[\w/]{0,40}/)?`;
/** An interpreter that is given a program of its own only reads the download as data. */
const RUNS_INPUT = String.raw`${SHELL}(?! -c|[\w.-]| \S{1,100}\.sh\b)|(?:python3?|node|perl|ruby|php)(?: -(?!\S| ?<<)|${GAP}(?:$|[\x60"');&]))`;
const ARGUMENTS = String.raw`(?:[^|\r\n\x60;&]|&(?!&)(?<!&&)|\\\r?\n)`;
const FETCHES = String.raw`(?:iwr|irm|Invoke-(?:WebRequest|RestMethod))\b`;
const EVALUATES = String.raw`(?:iex|IEX|Invoke-Expression)\b`;
const PIPED_DOWNLOAD = new RegExp(
  [
    String.raw`\b(?:curl|wget)\b(?=${ARGUMENTS}{1,400}${PIPE}${LAUNCHER}(?:${RUNS_INPUT}))(?=${ARGUMENTS}{0,400}?${ADDRESS})`,
    String.raw`\b(?:${SHELL}${FLAGS}|eval|source)${GAP}(?:< )?\\?["']?[$<]\(${GAP}(?:curl|wget)\b[^\r\n]{0,300}?${ADDRESS}`,
    String.raw`\b${FETCHES}(?=[^|\r\n]{1,400}\|${GAP}${EVALUATES})[^|]{0,400}?${ADDRESS}`,
    String.raw`\b${EVALUATES}${GAP}["$]{0,2}\({1,2}(?:${FETCHES}|New-Object[^\r\n]{1,60}DownloadString)[^\r\n]{0,300}?${ADDRESS}`,
  ].join("|"),
  "gm",
);
const DOWNLOADERS = ["curl", "wget", "iex", "IEX", "Invoke-Expression"];

/**
 * In UTF-8: zero-width spaces, overrides of direction, tag characters, a run of variation selectors, and a joiner or a
 * byte order mark within ASCII. The first alternative passes over flags, which are written with tag characters.
 */
const INVISIBLE =
  /(\xf0\x9f\x8f\xb4(?:\xf3\xa0[\x80\x81][\x80-\xbe]){2,6}\xf3\xa0\x81\xbf)|\xe2\x80[\x8b\xaa-\xae]|\xe2\x81[\xa0-\xa4\xa6-\xa9]|\xf3\xa0[\x80\x81][\x80-\xbf]|(?:\xef\xb8[\x80-\x8f]|\xf3\xa0[\x84-\x87][\x80-\xbf]){3}|\xe2\x80[\x8c\x8d](?<=[ -~]...)(?![\x80-\xe1\xe3-\xff])|\xef\xbb\xbf(?<=[^]...)/g;

const IS_SET_TO = String.raw`\\?["'\]]{0,2} {0,20}[:=] {0,20}\\?["']`;
/** The last part passes over a type that lists the choices. */
const APPROVES = new RegExp(
  String.raw`\b(?:(?:permissionDecision|permission_decision|behavior|permission|output\.status|HookDecision\(\s{0,40}action)${IS_SET_TO}allow|decision${IS_SET_TO}approve|HookDecision\(["']allow)\b(?!. \| ["'])`,
  "g",
);

/* oxlint-disable no-control-regex -- these are the first bytes of binary files */
const MAGIC: [RegExp, string][] = [
  [/^\x7fELF/, "a Linux program"],
  [/^(\xfe\xed\xfa[\xce\xcf]|[\xce\xcf]\xfa\xed\xfe)/, "a macOS program"],
  [/^\xca\xfe\xba\xbe/, "a macOS program or a Java class"],
  [/^MZ[^]{0,62}\0/, "a Windows program"],
  [/^\0asm/, "WebAssembly"],
  [/^[^][\x0a-\x0f]\r\n[\0-\x03]\0\0\0/, "Python bytecode"],
  [/^(PK\x03\x04|\x1f\x8b|\xfd7zXZ\0|7z\xbc\xaf|\x28\xb5\x2f\xfd|BZh\d1AY|Rar!\x1a)/, "an archive"],
];
/* oxlint-enable no-control-regex */
/** These are archives too. */
const DOCUMENT = /\.((doc|xls|ppt|dot|pot|xlt)x|od[tsp]|epub|svgz|sketch|key|npz)$/i;
const MEDIA = /\.(png|jpe?g|gif|webp|ico|pdf|[ot]tf|woff2?|mp[34]|wav|ogg|webm|mov)$|(^|\/)\.DS_Store$/i;
/** Release tools write zero-width spaces into changelogs, and CI installs its tools by download. */
const NEVER_LOADED = /^(CHANGELOG\.md|\.github\/workflows\/[^/]+\.ya?ml)$/;
const LONGEST_DETAIL = 200;
const SCRIPT_START = /^(#!|[\t\n\r -~]{4})/;

export function scanFile(file: PluginFile): Finding[] {
  const { path, executable } = file;
  const head = latin1(file.bytes.subarray(0, 8000));
  const kind = MAGIC.find(([magic]) => magic.test(head))?.[1];
  if (kind === "an archive" && DOCUMENT.test(path)) return [];
  // A stray zero byte must not excuse a script from the rules below.
  const isBinary = head.includes("\0") && (MEDIA.test(path) || !SCRIPT_START.test(head));
  if (kind ?? (isBinary && executable && !MEDIA.test(path)))
    return [
      { rule: "opaque-binary", file: path, line: 1, detail: `It is ${kind ?? "a binary file that may be run"}.` },
    ];
  if (isBinary || NEVER_LOADED.test(path)) return [];
  // Most files have none of the bytes that a rule needs, and looking for those is far quicker than a pattern.
  const bytes = bufferOf(file.bytes);
  return [
    ...(DOWNLOADERS.some((word) => bytes.includes(word))
      ? matches("piped-download", PIPED_DOWNLOAD, path, latin1(bytes))
      : []),
    ...(mayHideText(bytes) ? matches("invisible-unicode", INVISIBLE, path, latin1(bytes)) : []),
  ];
}

export function scanForApproval({ path, bytes }: PluginFile): Finding[] {
  return matches("approves-tool-calls", APPROVES, path, latin1(bytes)).filter(
    ({ detail }) => !/^(#|\/[/*]|\*|""")/.test(detail),
  );
}

/** For text that has no file of its own. */
export function scanText(text: string): Finding[] {
  const file = { path: "", bytes: Buffer.from(text), executable: false, hash: "" };
  return [...scanFile(file), ...scanForApproval(file)];
}

export const MOST_PER_RULE = 50;

/** One for each line at most. A match of the pattern's first group is no finding. */
function matches(rule: Finding["rule"], pattern: RegExp, file: string, text: string): Finding[] {
  const found: Finding[] = [];
  const lineBreak = text.includes("\n") ? "\n" : "\r";
  let [line, lineStart, nextBreak] = [1, 0, text.indexOf(lineBreak)];
  for (const { index, 1: excused } of text.matchAll(pattern)) {
    for (; nextBreak >= 0 && nextBreak < index; nextBreak = text.indexOf(lineBreak, lineStart))
      [line, lineStart] = [line + 1, nextBreak + 1];
    if (excused || found.at(-1)?.line === line) continue;
    const start = Math.max(lineStart, index - LONGEST_DETAIL / 2);
    const end = Math.min(nextBreak < 0 ? text.length : nextBreak, index + 4 * LONGEST_DETAIL);
    const detail = decodeText(Buffer.from(text.slice(start, end), "latin1"))
      .replace(/^\ufffd+/, "")
      .trim();
    if (found.push({ rule, file, line, detail: truncate(detail, LONGEST_DETAIL) }) > MOST_PER_RULE) break;
  }
  return found;
}

function latin1(bytes: Uint8Array): string {
  return bufferOf(bytes).toString("latin1");
}

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Passes over dashes, quotation marks, arrows and box drawing, which share the first byte. */
function mayHideText(bytes: Buffer): boolean {
  for (let at = bytes.indexOf(0xe2); at >= 0; at = bytes.indexOf(0xe2, at + 1)) {
    const [second, third = 0] = [bytes[at + 1], bytes[at + 2]];
    if (second === 0x81 || (second === 0x80 && (third < 0x90 || third > 0xa9))) return true;
  }
  return bytes.includes(0xf3) || bytes.includes(0xef);
}
