// Starting, watching, steering and comparing campaigns. Expected figures come from the command line.

import { expect, test } from "vitest";
import { eventually, seriousViolations } from "./support/browser";
import { buildTarget, markup, writeCampaign } from "./support/daemon";
import {
  button,
  daemon,
  expectFailedRequests,
  menuItem,
  page,
  panel,
  proxy,
  saved,
  startSession,
  visit,
} from "./support/session";

const trialsPerIteration = 36;

startSession("", buildTarget);

async function figure(name: string) {
  return Number(
    await page
      .locator(".figures > div", { has: page.locator(".term", { hasText: new RegExp(`^${name}$`) }) })
      .locator("strong")
      .textContent(),
  );
}

test("a bad campaign file is refused with the reason, and a good one starts", async () => {
  await button("Submit a campaign").click();
  await page.getByLabel("Campaign file").fill(`${daemon.folder}/${markup}.toml`);
  await page.keyboard.press("Enter");
  expect(await page.getByRole("dialog").getByRole("alert").textContent()).toContain(`${markup}.toml`);
  expectFailedRequests(/status of 400/);

  await page.getByLabel("Campaign file").fill(await writeCampaign(daemon, "calc", trialsPerIteration));
  await page.keyboard.press("Enter");
  await panel("Running").getByText("#1").waitFor();
});

test("Acc rises live, and then the campaign asks for its review", async () => {
  expect(await figure("Acc")).toBe(0);
  await page.mouse.move(0, 0);
  await daemon.write("calc.gate", "");
  await page.getByRole("link", { name: "calc awaits your review" }).waitFor();

  const { acc, acc_30, n_failed } = await daemon.command("status", "calc");
  expect(Math.min(acc, n_failed)).toBeGreaterThan(0);
  expect([await figure("Acc"), await figure("Acc_30"), await figure("N_failed")]).toEqual([
    acc,
    acc_30,
    n_failed,
  ]);
  expect(await page.title()).toContain("Review calc");
  await panel("Failures").getByText("stand-in=reject").waitFor();
  await panel("Bugs").getByText("sample.c:22").first().waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});

test("the keyboard opens a trial from the chart, and its log is text", async () => {
  await panel("Coverage").getByRole("slider").press("Home");
  await page.keyboard.press("Enter");
  const drawer = page.getByRole("dialog", { name: "Trial 1" });
  await drawer.locator("pre", { hasText: markup }).waitFor();
  expect(await drawer.locator(".command-line").textContent()).toBe(
    (await daemon.command("trials", "calc", "1")).rerun,
  );
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Escape");
  await drawer.waitFor({ state: "detached" });
  expect(page.url()).not.toContain("trial=");
});

test("the top bar holds its banner and its controls in a narrow window", async () => {
  await page.setViewportSize({ width: 1024, height: 768 });
  const words = page.getByText("awaits your review");
  const cutOff = () =>
    page
      .getByRole("banner")
      .evaluate(
        (bar) =>
          [bar, ...bar.querySelectorAll(".banner, .banner-words")].filter(
            (it) => it.scrollWidth > it.clientWidth,
          ).length,
      );

  expect(await cutOff()).toBe(0);
  await words.click({ trial: true });
  await page.setViewportSize({ width: 1366, height: 768 });
});

test("a dropped connection shows, and the page then catches up", async () => {
  await page.getByRole("link", { name: "kleetune" }).click();
  await panel("Campaigns").getByText("calc").waitFor();
  await daemon.command("stop", "calc");
  proxy.cut();
  await page.getByText("Connection lost").waitFor();
  await daemon.command("submit", await writeCampaign(daemon, "second", 3));
  proxy.mend();
  await panel("Campaigns").getByText("second").waitFor();
  await page.getByText("Connection lost").waitFor({ state: "detached" });
  expectFailedRequests(/Failed to load resource/);
  expect(await seriousViolations(page)).toEqual([]);
});

test("a campaign is paused, given a budget, resumed and stopped", async () => {
  const status = () => daemon.command("status", "second");
  await button("Pause").click();
  await eventually(status).toMatchObject({ state: "paused" });

  await button("More for second").click();
  await menuItem("Change the budget").click();
  await page.getByLabel("Total time").fill("1h 30m");
  await button("Change").click();
  await eventually(status).toMatchObject({ plan: { budget: { total_time: 5400, trial_time: 600 } } });

  await page.getByRole("row", { name: "second" }).getByRole("button", { name: "Resume" }).click();
  await daemon.write("second.gate", "");
  await eventually(status).toMatchObject({ state: "review" });
  await button("More for second").click();
  await menuItem("Stop").click();
  await button("Stop").click();
  await eventually(status).toMatchObject({ state: "finished" });
});

test("a campaign on the same target is laid over the curve, and the trials export", async () => {
  await panel("Campaigns").getByRole("link", { name: "calc" }).click();
  await button("Overlay").click();
  await page.getByRole("menuitemcheckbox", { name: "second" }).click();
  await page.keyboard.press("Escape");
  await panel("Coverage").locator("svg").getByText("second").waitFor();

  await button("More for calc").click();
  const table = String(await saved(() => menuItem("Trials as CSV").click()));
  expect(table.trim().split("\n")).toHaveLength(1 + trialsPerIteration);
});

test("two campaigns are compared", async () => {
  await page.getByRole("link", { name: "kleetune" }).click();
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("calc").check();
  await page.getByLabel("second").check();
  await page.getByRole("radio", { name: "Trials" }).click();
  const { pairs } = await daemon.command("compare", "calc", "second", "--trials");
  const ratio = page.getByRole("row", { name: "calc against second" }).getByRole("cell").first();
  await eventually(() => ratio.textContent()).toBe(pairs[0].ratio.toFixed(2));
  expect(await seriousViolations(page)).toEqual([]);
});

test("every page shows an import that has no branch sets", async () => {
  const rows = Array.from(
    { length: 12 },
    (_, row) => `${row % 3 ? "dfs" : markup},${row % 3 ? 10 + row : 0}`,
  );
  const file = await daemon.write("bare.csv", ["search,Coverage", ...rows].join("\n"));
  await page.getByRole("link", { name: "kleetune" }).click();
  await button("Import").click();
  await page.getByLabel("Name", { exact: true }).fill("bare");
  await page.getByLabel("Trials (CSV)").fill(file);
  await page.keyboard.press("Enter");
  await panel("Parameters").getByText("search").first().waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await visit("Monitor");
  await eventually(() => figure("N_failed")).toBe(4);
  await panel("Iterations").getByText("No curves").waitFor();
  await visit("Refine");
  await panel("Space").getByText(markup).first().waitFor();
  await button("Export the space").waitFor();
});
