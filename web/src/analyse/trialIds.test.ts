import { range } from "d3-array";
import { expect, test } from "vitest";
import { decodeIds, encodeIds } from "./trialIds";

test("a few ids stay readable", () => {
  expect(encodeIds([40, 7, 1200])).toBe("7.40.1200");
  expect(decodeIds("7.40.1200")).toEqual([7, 40, 1200]);
});

test("half of 22,000 trials fit in a URL and come back unchanged", () => {
  const ids = range(1, 22_001).filter((id) => (id * id) % 7 < 2);
  const word = encodeIds(ids);

  expect(word.length).toBeLessThan(3700);
  expect(encodeURIComponent(word)).toBe(word);
  expect(decodeIds(word)).toEqual(ids);
});

test("a damaged word gives the ids that it still has", () => {
  expect(decodeIds("9.x.-1.3.3.")).toEqual([3, 9]);
  expect(decodeIds("")).toEqual([]);
});
