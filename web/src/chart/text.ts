// The room that text takes in a saved chart.

/** Fonts of equal widths, of which every system and every journal has one. */
export const figureFont = 'Helvetica, Arial, "Liberation Sans", sans-serif';
export const figureFontSize = 12;

/** In pixels. It allows for a viewer whose font is a little wider. */
export function textWidth(text: string, weight = 400): number {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) throw new Error("The browser cannot measure text.");
  context.font = `${weight} ${figureFontSize}px ${figureFont}`;
  return context.measureText(text).width * 1.04;
}

/** Lines no wider than `width`. They break at spaces or after a range's dots, and within a word only if it fills a line. */
export function wrap(text: string, width: number, measure: (text: string) => number = textWidth): string[] {
  const pieces = text
    .split(/(?<= |\d\.\.)/)
    .flatMap((word) => (measure(word.trimEnd()) > width ? [...word] : word));
  const lines = [""];
  for (const piece of pieces) {
    const longer = lines.at(-1) + piece;
    if (lines.at(-1) && measure(longer.trimEnd()) > width) lines.push(piece);
    else lines[lines.length - 1] = longer;
  }
  return lines.map((line) => line.trim());
}
