export interface Position {
  line: number;
  column: number;
}

export const LINE_BREAK = /\r\n?|\n/g;

/** Turns offsets in a text into lines and columns, both counted from 1. */
export function positionsIn(text: string): (offset: number) => Position {
  const lineStarts = [0];
  for (const { index, 0: lineBreak } of text.matchAll(LINE_BREAK)) lineStarts.push(index + lineBreak.length);
  return (offset) => {
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
  };
}
