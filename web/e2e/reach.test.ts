// The Reach page, on a campaign whose own tests give the answers.

import { expect, test } from "vitest";
import { seriousViolations } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import {
  button,
  daemon,
  expectFailedRequests,
  page,
  panel,
  saved,
  startSession,
  visit,
} from "./support/session";

startSession("#/campaigns/calc/reach", (daemon) => runUntilReview(daemon, 1));

test("a line and a warning get their verdicts, and the SARIF file comes back with them", async () => {
  const [{ file, line, place }] = await daemon.command("gaps", "calc");
  const at = (uri: string) => [
    { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } },
  ];
  const results = [file, "other.c"].map((uri) => ({ message: { text: "<img src=x>" }, locations: at(uri) }));
  const sarif = await daemon.write(
    "warnings.sarif",
    JSON.stringify({ version: "2.1.0", runs: [{ results }] }),
  );

  await button("Reach lines…").click();
  await page.getByLabel("Lines", { exact: true }).fill("nowhere.c:3");
  await button("Start").click();
  await page.getByText("nowhere.c is none of the target's source files").waitFor();
  expectFailedRequests(/400/);
  await page.getByLabel("Lines", { exact: true }).fill(place);
  await page.getByLabel("Warnings").setInputFiles(sarif);
  await button("Start").click();

  await panel("Searches").getByText("2 reached").waitFor();
  await panel("Chosen line").getByText("A native replay of the test passes this line.").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  const answered = JSON.parse(String(await saved(() => button("Save SARIF").click())));
  expect(answered.runs[0].results).toMatchObject([
    { properties: { kleetune: { verdict: "reached" } } },
    { properties: { kleetune: { verdict: "unknown" } } },
  ]);
});

test("a gap's action starts a search, and leads to it", async () => {
  await visit("Gaps");
  await button(/^Reach \S+:\d+$/).click();
  await panel("Verdicts").getByText("Search 2, done").waitFor();
});
