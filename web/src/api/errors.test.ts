import { expect, test } from "vitest";
import { ApiError } from "./errors";

test.each([
  [409, "the draft is empty", "The draft is empty."],
  [404, "there is no edit 3", "There is no edit 3."],
  [409, "gcal has finished", "gcal has finished."],
  [400, "/x: Is a directory (os error 21)", "/x: Is a directory."],
  [
    400,
    "`workers`: invalid value: integer `9999999999`, expected a nonzero u32",
    "`workers`: this is not a whole number that it can take.",
  ],
  [409, "a has finished", "a has finished."],
  [400, "/x/c.toml:3: no such key; did you mean tuner?", "/x/c.toml:3: no such key; did you mean tuner?"],
])("a refusal %i that says %j reads as a sentence, with names in their own case", (status, said, shown) => {
  expect(new ApiError(status, said).message).toBe(shown);
});

test.each([undefined, 502, 504])("a proxy's %s means that the daemon is out of reach", (status) => {
  expect(new ApiError(status).message).toMatch(/^The daemon cannot be reached/);
});
