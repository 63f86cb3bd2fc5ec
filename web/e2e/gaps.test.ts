// From the Refine page to a gap, and its actions.

import { expect, test } from "vitest";
import { seriousViolations } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import { button, daemon, page, panel, startSession, toast } from "./support/session";

startSession("#/campaigns/calc/refine", (daemon) => runUntilReview(daemon, 1));

test("the Refine page leads to a gap, whose action reaches the draft and is followed up", async () => {
  const [, gap] = await daemon.command("gaps", "calc");
  await panel("Largest gaps").getByRole("listitem").nth(1).getByRole("link").click();

  await panel("Chosen gap").getByText(`Gap ${gap.id} has`).waitFor();
  expect(await panel("Chosen gap").locator(".marked").first().textContent()).toContain(gap.condition);
  expect(await seriousViolations(page)).toEqual([]);
  await button("Focus here").click();

  await toast(`focus ${gap.place}`).waitFor();
  await panel("Actions taken")
    .getByText(/^0 of \d+ gained$/)
    .waitFor();
  expect((await daemon.command("refine", "calc")).edits[0].text).toBe(`focus ${gap.place}`);
});
