// A set of trial ids as a word for the URL.
//
// A few ids are listed. Many become a bitmap, so that no lasso over 22,000 trials needs more than
// 3,700 characters.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const BITS_PER_DIGIT = 6;
const BITMAP = "m";

export function encodeIds(ids: Iterable<number>): string {
  const sorted = Uint32Array.from(ids).sort();
  const list = sorted.join(".");
  const digits = Math.floor((sorted.at(-1) ?? 0) / BITS_PER_DIGIT) + 1;
  if (list.length <= Math.max(digits, 40)) return list;
  const bitmap = new Uint8Array(digits);
  for (const id of sorted) {
    const digit = Math.floor(id / BITS_PER_DIGIT);
    bitmap[digit] = (bitmap[digit] ?? 0) | (1 << (id % BITS_PER_DIGIT));
  }
  return BITMAP + Array.from(bitmap, (bits) => DIGITS[bits]).join("");
}

/** In rising order. What is not an id is left out, since anyone may edit a URL. */
export function decodeIds(word: string): number[] {
  if (!word.startsWith(BITMAP)) {
    const ids = word.split(".").filter((id) => /^\d{1,9}$/.test(id));
    return [...new Set(ids.map(Number))].sort((a, b) => a - b);
  }
  const ids: number[] = [];
  [...word.slice(BITMAP.length)].forEach((digit, position) => {
    const bits = Math.max(0, DIGITS.indexOf(digit));
    for (let bit = 0; bit < BITS_PER_DIGIT; bit++) {
      if (bits & (1 << bit)) ids.push(position * BITS_PER_DIGIT + bit);
    }
  });
  return ids;
}
