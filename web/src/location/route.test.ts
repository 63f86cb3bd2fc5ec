import { expect, test } from "vitest";
import { href, parseRoute, viewOf, withView } from "./route";

test.each([
  ["", { page: "campaigns" }],
  ["#/elsewhere", { page: "campaigns" }],
  ["#/campaigns/%E0%A4%A/monitor", { page: "campaigns" }],
  ["#/campaigns/gcal", { page: "monitor", campaign: "gcal" }],
  ["#/campaigns/gcal/refine?find=a/b", { page: "refine", campaign: "gcal" }],
])("the address %j leads to its page", (fragment, route) => {
  expect(parseRoute(fragment)).toEqual(route);
});

test("any name and view state come back from an address unchanged", () => {
  const text = "a/b?c#d&e=f%2C, g+h";
  const address = href({ page: "analyse", campaign: text }, { file: text });
  expect(parseRoute(address)).toEqual({ page: "analyse", campaign: text });
  expect(viewOf(address).get("file")).toBe(text);
});

test("a change of view keeps what it does not name", () => {
  expect(withView("#/campaigns/a/analyse?x=1&y=2", { x: null, z: "3,4" })).toBe(
    "#/campaigns/a/analyse?y=2&z=3,4",
  );
});
