// Editing the space, and running the next iteration on it.

import { expect, test } from "vitest";
import { seriousViolations } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import { markup } from "./support/daemon";
import {
  button,
  daemon,
  dismissToasts,
  expectFailedRequests,
  menuItem,
  page,
  panel,
  startSession,
  visit,
} from "./support/session";

interface Trial {
  id: number;
  iteration: number;
  coverage: number;
  configuration: Record<string, unknown>;
}

const trialsPerIteration = 36;
const trials = (): Promise<Trial[]> => daemon.command("trials", "calc");

startSession("#/campaigns/calc/monitor", (daemon) => runUntilReview(daemon, trialsPerIteration));

test("removing a default asks for a new one, and the draft's undo takes both back", async () => {
  await visit("Refine");
  await panel("Space").getByText(markup).waitFor();
  await panel("Space").getByRole("button", { name: "Remove search = bfs" }).click();
  await page.getByLabel("New default").selectOption("dfs");
  await button("Remove").click();
  await panel("Draft").getByText("default search dfs").waitFor();
  await button("Undo default search dfs; remove search bfs").click();
  await panel("Draft").getByText("No edits yet").waitFor();
  expect((await daemon.command("status", "calc")).draft_edits).toBe(0);
});

test("a view holds still under the pointer, and nothing starts with edits that it has not shown", async () => {
  await button("Start next iteration").hover();
  await daemon.command("refine", "calc", "exclude", "optimize");
  await panel("Draft").getByText("Held while you point").waitFor();
  expect(await panel("Draft").textContent()).toContain("No edits yet");

  await button("Start next iteration").click();
  await page.locator(".toast", { hasText: "someone else changed the draft" }).waitFor();
  await button("Undo exclude optimize").waitFor();
  expectFailedRequests(/status of 409/);
  expect((await daemon.command("status", "calc")).state).toBe("review");
});

test("a failing value is removed, and no trial of the next iteration has it", async () => {
  await button("Add to draft: Remove stand-in=reject").click();
  await panel("Draft").getByText("remove stand-in reject").waitFor();
  await dismissToasts();
  expect(await seriousViolations(page)).toEqual([]);
  await button("Start next iteration").click();
  await page.getByRole("banner").getByText("Finished").waitFor();

  const all = await trials();
  const valuesIn = (number: number) =>
    all.filter((trial) => trial.iteration === number).map((trial) => trial.configuration["stand-in"]);
  expect(valuesIn(1)).toContain("reject");
  expect(valuesIn(2)).toHaveLength(trialsPerIteration);
  expect(valuesIn(2)).not.toContain("reject");
  await panel("History").getByText("remove stand-in reject").waitFor();
});

test("an edit is tested beside a control, and the campaign is cloned", async () => {
  // The draft holds still while the pointer is on it.
  await page.mouse.move(0, 0);
  await daemon.command("refine", "calc", "fix", "max-forks", "50");
  await panel("Draft").getByText("fix max-forks 50").first().waitFor();
  await button("Test the draft…").click();
  await page.getByLabel("Time of each run").fill("0.2s");
  await page.getByLabel("Runs of each side").fill("1");
  await button("Start").click();
  await panel("Experiments")
    .getByText(/^Too (few repeats|short)$/)
    .waitFor();
  expect(await panel("Experiments").getByRole("link").count()).toBe(2);

  await button("More for calc").click();
  await menuItem("Clone…").click();
  await button("Clone").click();
  await page.waitForURL(/calc-clone\/refine/);
  await panel("Draft").getByText("fix max-forks 50").first().waitFor();
  expect(await daemon.command("status", "calc-clone")).toMatchObject({ state: "paused", trials: 0 });
});
