import { range } from "d3-array";
import { expect, test } from "vitest";
import { coverageScale, failedColour } from "../../theme/colours";
import type { Trials } from "../trialData";
import { byCategory, byCoverage, byNumber, byPair, neutral } from "./colouring";

test("the map's ends are those of the one coverage scale, and a failed trial is red", () => {
  const byId = new Map([0, 100, 900].map((coverage, id) => [id, { coverage }]));
  const { colourOf } = byCoverage({ byId, least: 100, most: 900 } as unknown as Trials);
  const scale = coverageScale(100, 900);

  expect([0, 1, 2, 3].map(colourOf)).toEqual([failedColour, scale(100), scale(900), neutral]);
});

test("no two values share a colour, and the rarest of very many are grey", () => {
  const valueOfTrial = (trial: number) => `v${trial < 24 ? trial % 12 : trial}`;
  const { swatches, colourOf } = byCategory("search", range(30), valueOfTrial);

  expect(new Set(swatches.map(({ colour }) => colour)).size).toBe(13);
  expect(swatches.at(-1)).toEqual({ label: "other", colour: neutral });
  expect(colourOf(29)).toBe(neutral);
  expect(colourOf(2)).toBe(swatches.find(({ label }) => label === "v2")?.colour);
});

test("numbers on a log scale spread over the whole ramp", () => {
  const values = [1, 10, 100, 1000, 10_000, null];
  const { ramp, colourOf, swatches } = byNumber("max-forks", range(6), (trial) => values[trial]);

  expect(ramp?.labels).toEqual(["1", "100", "10000"]);
  expect([0, 2, 4, 5].map(colourOf)).toEqual([...[0, 12, 23].map((step) => ramp?.colours[step]), neutral]);
  expect(swatches.map(({ label }) => label)).toEqual(["unset"]);
});

test("a group within another still shows", () => {
  const { colourOf } = byPair(
    { name: "All", trials: new Set([1, 2]) },
    { name: "Top", trials: new Set([2]) },
  );

  expect([1, 2, 3].map(colourOf)).toEqual(["var(--group-a)", "var(--group-b)", neutral]);
});
