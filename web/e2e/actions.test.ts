// An action happens once, says what came of it, and leaves the keyboard where it was.

import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { eventually } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import {
  button,
  daemon,
  dismissToasts,
  expectFailedRequests,
  goTo,
  menuItem,
  middleOf,
  page,
  panel,
  startSession,
  toast,
} from "./support/session";

startSession("#/campaigns/calc/refine", (daemon) => runUntilReview(daemon, 4));

const status = () => daemon.command("status", "calc");
const drafted = async () =>
  (await daemon.command("refine", "calc")).edits.map(({ text }: { text: string }) => text);

/** Waits until the page takes clicks again, by when any second action would have been sent. */
const settle = () => eventually(() => page.locator(".click-shield").count()).toBe(0);

async function quickly(control: Locator) {
  await control.dblclick();
  await settle();
}

/** The second click comes once the page has answered the first, and meets whatever is there by then. */
async function slowly(control: Locator) {
  await dismissToasts();
  const middle = await middleOf(control);
  await page.mouse.click(...middle);
  await page.locator(".toast").first().waitFor();
  await page.mouse.click(...middle);
  await settle();
}

test.each([
  ["quick", quickly],
  ["slow", slowly],
])("a %s double click makes one edit, and undoes one", async (_, clickTwice) => {
  await clickTwice(button("Remove search = dfs"));
  await daemon.command("refine", "calc", "exclude", "optimize");
  await button("Undo exclude optimize").waitFor();
  expect(await drafted()).toEqual(["remove search dfs", "exclude optimize"]);

  await clickTwice(button("Undo remove search dfs"));

  expect(await drafted()).toEqual(["exclude optimize"]);
  await button("Undo exclude optimize").click();
  await panel("Draft").getByText("No edits yet").waitFor();
});

test("a second click or press on Pause does not resume", async () => {
  await slowly(button("Pause"));
  expect((await status()).state).toBe("paused");

  await button("Resume").click({ trial: true });
  await button("Resume").press("Enter");
  await toast("calc: resumed").waitFor();
  await page.keyboard.press("Enter");
  await button("Pause").click({ trial: true });
  expect((await status()).state).toBe("review");
});

test("a double click opens a dialog, which takes the focus and returns it", async () => {
  const hasFocus = (part: Locator) =>
    eventually(() => part.evaluate((it) => it.contains(document.activeElement))).toBe(true);
  await quickly(button("Edit search"));
  await hasFocus(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  await hasFocus(button("Edit search"));

  await button("More for calc").press("Enter");
  await menuItem("Change the budget").press("Enter");
  await hasFocus(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  await hasFocus(button("More for calc"));
});

test("a mistake in the budget is told plainly, and no change is called none", async () => {
  await button("More for calc").click();
  await menuItem("Change the budget").click();
  await page.getByLabel("Total time").fill("soon");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("dialog").getByRole("alert").textContent()).toMatch(
    /^total_time: (?!.*column).*soon.*\.$/,
  );
  expectFailedRequests(/status of 400/);

  await page.getByLabel("Total time").clear();
  await button("Change").click();
  await toast("calc: nothing changed").waitFor();
});

test("a stopped campaign can be resumed, and says so if it has nothing left to do", async () => {
  await daemon.command("stop", "calc");
  await daemon.command("budget", "calc", "--iterations", "1");
  await page.getByRole("banner").getByText("Stopped").waitFor();

  await button("Resume").click();

  await eventually(() => toast("calc: not resumed").textContent()).toContain("All iterations are done.");
  await button("Resume").waitFor({ state: "detached" });
});

test("a double click makes one group", async () => {
  await goTo("#/campaigns/calc/analyse?select=1.2");
  await quickly(button("Make group"));
  await button("Actions for Selection").click();
  await menuItem("Delete").click();
  await quickly(toast("Deleted").getByRole("button", { name: "Undo" }));

  const groups: { built_in: boolean }[] = await daemon.command("groups", "calc");
  expect(groups.filter(({ built_in }) => !built_in)).toHaveLength(1);
});
