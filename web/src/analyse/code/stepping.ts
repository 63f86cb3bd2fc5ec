/** The nearest of the rising `lines` after or before `from`, going round at the end of the file. */
export function stepFrom(lines: number[], from: number, direction: 1 | -1): number | undefined {
  return direction > 0
    ? (lines.find((line) => line > from) ?? lines[0])
    : (lines.findLast((line) => line < from) ?? lines.at(-1));
}
