// The Studies page, from a file to a table.

import { expect, test } from "vitest";
import { seriousViolations } from "./support/browser";
import { buildTarget, markup } from "./support/daemon";
import { button, daemon, menuItem, page, panel, saved, startSession } from "./support/session";

startSession("#/studies", buildTarget);

test("a study is submitted, compared and exported, and leads to its runs", async () => {
  const file = await daemon.write(
    "paper.toml",
    `name = "paper"
     repeats = 2
     engine = { klee = "./klee" }
     budget = { total_time = "10m", trials_per_iteration = 2, iterations = 1 }
     schedule = { start = "2099-01-01T12:00" }
     programs.calc = { bitcode = "sample.bc", binary = "sample" }
     programs.broken = { bitcode = "missing.bc", binary = "sample" }
     arms.tuned.tuner.kind = "random"
     arms."${markup}".single_run = {}`,
  );
  await button("Submit a study").click();
  await page.getByLabel("Study file").fill(file);
  await button("Submit").click();
  await panel("paper").getByText("it runs").waitFor();
  await button("More for paper").click();
  await menuItem("Change the schedule").click();
  await page.getByLabel("Start", { exact: true }).clear();
  await button("Change").click();

  await panel("paper").getByText("4 of 8 runs done · 4 failed").waitFor();
  await panel("paper").getByText("Finished").waitFor();
  await panel("Arms on calc")
    .getByRole("row", { name: `${markup} 2` })
    .first()
    .waitFor();
  const { programs } = await daemon.command("compare", "paper");
  const medians = panel("Median Acc").getByRole("row", { name: "calc" }).getByRole("cell");
  expect((await medians.allInnerTexts()).map((text) => Number(text.split("\n")[0]))).toEqual(
    programs[0].arms.map(({ median }: { median: number }) => median),
  );
  expect(await seriousViolations(page)).toEqual([]);
  await button("More for paper").click();
  expect(String(await saved(() => menuItem("Medians as CSV").click()))).toContain("\ncalc,tuned,600,2,");

  await button("broken").click();
  await panel("Runs on broken").getByText("missing.bc").waitFor();
  await button("calc").click();
  await panel("Runs on calc").getByRole("link", { name: "2: done" }).first().click();
  await button("Campaign paper.calc.tuned.2").waitFor();
});
