import { expect, test } from "vitest";
import { wrap } from "./text";

test.each([
  ["one two three", ["one two", "three"]],
  ["4925..117250", ["4925..", "117250"]],
  ["exactly", ["exactly"]],
  ["a max-static-fork b", ["a max-s", "tatic-f", "ork b"]],
])("%j wraps at seven letters without losing any", (text, lines) => {
  expect(wrap(text, 7, (line) => line.length)).toEqual(lines);
});
