import { expect, test } from "vitest";
import { campaignFile, emptyForm, nameFor, textOf } from "./campaignFile";

test("typed text stays text, and each line knows its field", () => {
  const lines = campaignFile({
    ...emptyForm,
    name: 'a"\n[engine]',
    args: "-n\n\n s/a\\b/p \n",
    env: "A=b=c",
    seed: "007",
    workers: "2 # all",
  });

  const fields = ["name", "args", "env", "seed", "workers"];
  expect(fields.map((name) => lines.find(({ field }) => field === name)?.text)).toEqual([
    String.raw`name = "a\"\n[engine]"`,
    String.raw`args = ["-n", "s/a\\b/p"]`,
    'env = { "A" = "b=c" }',
    "seed = 7",
    'workers = "2 # all"',
  ]);
});

test("a field that the form hides is not in the file", () => {
  const hidden = {
    space_file: "/s.toml",
    command: "tune",
    timeout: "1h",
    every: "0 2 * * 1",
    time_zone: "UTC",
  };

  const text = textOf(campaignFile({ ...emptyForm, ...hidden, mode: "continue" }));

  expect(text).toBe(textOf(campaignFile({ ...emptyForm, mode: "continue" })));
  expect(text).not.toContain("[schedule]");
});

test("a program's file names its campaign", () => {
  expect(["/obj/sed.bc", "/obj/.libs/_my tool+"].map(nameFor)).toEqual(["sed", "my-tool-"]);
});
