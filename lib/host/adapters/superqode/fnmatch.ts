/** Python's `fnmatchcase`: the whole text, with `*` crossing `/`. It never backtracks, whatever the pattern. */
export function fnmatch(pattern: string): (text: string) => boolean {
  const pieces = [""];
  for (const [token, negation, members] of pattern.matchAll(/\[(!|(?!!))(\][^\]]*|[^\]]+)\]|[^]/gu)) {
    if (token === "*") pieces.push("");
    else
      pieces.push(
        pieces.pop() +
          (members === undefined ? (token === "?" ? "[^]" : literal(token)) : setOf(members, negation === "!")),
      );
  }
  // Each piece has a fixed width, so no later place can do better than its first.
  const last = pieces.length - 1;
  const steps = pieces.map((piece, at) => new RegExp(at === last ? `${piece}$` : piece, at === 0 ? "uy" : "ug"));
  return (text) => {
    let from = 0;
    return steps.every((step) => {
      step.lastIndex = from;
      const isFound = step.test(text);
      from = step.lastIndex;
      return isFound;
    });
  };
}

function setOf(members: string, isNegated: boolean): string {
  const ranges = Array.from(members.matchAll(/([^])(?:-([^]))?/gu), ([, low = "", high = low]) =>
    codeOf(low) <= codeOf(high) ? `${literal(low)}-${literal(high)}` : "",
  );
  return `[${isNegated ? "^" : ""}${ranges.join("")}]`;
}

function literal(character: string): string {
  return `\\u{${codeOf(character).toString(16)}}`;
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}
