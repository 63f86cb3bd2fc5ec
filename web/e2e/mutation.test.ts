// Turning mutation on, and telling its branches from KLEE's.

import { expect, test } from "vitest";
import { seriousViolations } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import { button, daemon, page, panel, startSession, visit } from "./support/session";

startSession("#/campaigns/calc/refine", (daemon) => runUntilReview(daemon, 2));

test("a share is drafted and applied, and the Monitor page then gives Acc by origin", async () => {
  await button("Share…").click();
  await page.getByLabel("Share of the workers' time").fill("50%");
  await page.keyboard.press("Enter");
  await panel("Draft").getByText("mutation 0.5").first().waitFor();
  await button("Start next iteration").click();
  await page.getByRole("banner").getByText("Finished").waitFor();

  const { acc_by_origin, mutation } = await daemon.command("status", "calc");
  expect(mutation.share).toBe(0.5);
  expect(acc_by_origin.mutation).toBeGreaterThan(0);
  await page.mouse.move(0, 0);
  await panel("Space").getByText(`${acc_by_origin.mutation} branches in`).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await visit("Monitor");
  await page.getByText(`mutation ${acc_by_origin.mutation}`).first().waitFor();
});
