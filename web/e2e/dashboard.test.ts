// One user's day, in Chromium, against the real daemon behind a proxy. Each test starts where the last ended.
// Expected figures come from the command line.

import { readFile } from "node:fs/promises";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { eventually, launchChromium, openPage, seriousViolations } from "./support/browser";
import { buildTarget, type Daemon, markup, startDaemon, writeCampaign } from "./support/daemon";
import { startProxy } from "./support/proxy";

interface Trial {
  id: number;
  iteration: number;
  coverage: number;
  configuration: Record<string, unknown>;
}

const trialsPerIteration = 36;

let daemon: Daemon;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let browser: Browser;
let page: Page;
let problems: string[] = [];

const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
const panel = (name: string) => page.getByRole("region", { name, exact: true });
const menuItem = (name: string) => page.getByRole("menuitem", { name });
const trials = (): Promise<Trial[]> => daemon.command("trials", "calc");
const visit = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();

async function figure(name: string) {
  return Number(
    await page
      .locator(".figures > div", { has: page.locator(".term", { hasText: new RegExp(`^${name}$`) }) })
      .locator("strong")
      .textContent(),
  );
}

async function saved(click: () => Promise<void>) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  return readFile(await download.path());
}

async function dismissToasts() {
  await page
    .locator(".toast [aria-label=Dismiss]")
    .evaluateAll((all: HTMLElement[]) => all.map((it) => it.click()));
}

beforeAll(async () => {
  daemon = await startDaemon();
  proxy = await startProxy(daemon.address);
  [browser] = await Promise.all([launchChromium(), buildTarget(daemon)]);
  ({ page, problems } = await openPage(browser, proxy.address));
});

afterAll(async () => {
  await browser?.close();
  proxy?.stop();
  await daemon?.stop();
});

afterEach(async () => {
  const seen = problems.splice(0);
  await dismissToasts();
  expect(seen).toEqual([]);
  expect(await page.locator("img[src=x]").count()).toBe(0);
});

/** Chromium logs every failed request as an error. This takes away those that the test brought about. */
function expectFailedRequests(pattern: RegExp) {
  const seen = problems.splice(0);
  expect(seen).toContainEqual(expect.stringMatching(pattern));
  problems.push(...seen.filter((problem) => !pattern.test(problem)));
}

test("the token leaves the address and outlasts a reload", async () => {
  await page.getByText("No campaigns yet").waitFor();
  expect(page.url()).toBe(proxy.address.origin + proxy.address.pathname);
  await page.reload();
  await page.getByText("No campaigns yet").waitFor();
});

test("a wrong token is asked for again", async () => {
  const { page: other } = await openPage(browser, new URL("?token=wrong", proxy.address));
  await other.getByLabel("Token").fill(proxy.address.href);
  expect(await seriousViolations(other)).toEqual([]);
  await other.keyboard.press("Enter");
  await other.getByText("No campaigns yet").waitFor();
  await other.close();
});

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

test("a chart saves as SVG and as PNG", async () => {
  const save = (format: string) =>
    saved(async () => {
      await panel("Coverage").getByRole("button", { name: "Save chart" }).click();
      await menuItem(format).click();
    });
  const svg = String(await save("SVG"));
  expect(svg).toMatch(/^<svg .*>Branches<\/text>/s);
  expect(svg).not.toMatch(/var\(--|class=/);
  expect((await save("PNG")).toString("latin1", 1, 4)).toBe("PNG");
});

test("the keyboard opens a trial from the chart, and its command line and log are text", async () => {
  await panel("Coverage").getByRole("slider").press("Home");
  await page.keyboard.press("Enter");
  const drawer = page.getByRole("dialog", { name: "Trial 1" });
  await eventually(() => drawer.locator("pre", { hasText: markup }).count()).toBe(2);
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Escape");
  await drawer.waitFor({ state: "detached" });
  expect(page.url()).not.toContain("trial=");
});

/** Draws around the half of the map that lies towards `edge`, a share of its width, and returns the size of the group made. */
async function lassoGroup(name: string, edge: number) {
  const box = await page.getByRole("application", { name: "Lasso" }).boundingBox();
  if (!box) throw new Error("the map is not on screen");
  const moveTo = (x: number, y: number) => page.mouse.move(box.x + box.width * x, box.y + box.height * y);
  await moveTo(0.5, 0.5);
  await page.mouse.down();
  for (const [x, y] of [
    [0.5, -0.1],
    [edge, -0.1],
    [edge, 1.1],
    [0.5, 1.1],
  ])
    await moveTo(x, y);
  await page.mouse.up();
  const size = Number.parseInt((await page.getByText(/trials? selected/).textContent()) ?? "", 10);
  await page.getByLabel("Name of the new group").fill(name);
  await button("Make group").click();
  await panel("Groups").getByText(name, { exact: true }).waitFor();
  return size;
}

test("two lassoed groups are compared, and a branch leads to its line", async () => {
  await visit("Analyse");
  const sizes = [await lassoGroup("west", -0.1), await lassoGroup(markup, 1.1)];
  const groups: { name: string; figures: { size: number } }[] = await daemon.command("groups", "calc");
  expect(["west", markup].map((name) => groups.find((group) => group.name === name)?.figures.size)).toEqual(
    sizes,
  );

  await page.getByRole("button", { name: `Compare west with ${markup}` }).click();
  await panel("Comparison").getByRole("radio", { name: "Branches" }).click();
  const branch = panel("Comparison")
    .getByRole("button", { name: /^Show sample\.c:/ })
    .first();
  const line = Number((await branch.textContent())?.split(":")[1]);
  await branch.click();
  const source = (await readFile(`${daemon.folder}/sample.c`, "utf8")).split("\n");
  const shown = () => panel("Code").locator("[aria-current=location] code").textContent();
  await eventually(shown).toBe(source[line - 1]);
  expect(await seriousViolations(page)).toEqual([]);

  await page.reload();
  await eventually(shown).toBe(source[line - 1]);
});

test("a parameter opens to its values, and closes again", async () => {
  const row = panel("Parameters").getByText("stand-in", { exact: true }).first();
  await row.click();
  await panel("Parameters").getByText("vs default").waitFor();
  await row.click();
  await panel("Parameters").getByText("vs default").waitFor({ state: "detached" });
  await row.waitFor();
});

test("removing a default asks for a new one, and the draft's undo takes both back", async () => {
  await visit("Refine");
  await panel("Space").getByText(markup).waitFor();
  await panel("Space").getByRole("button", { name: "Remove search = bfs" }).click();
  await page.getByLabel("New default").selectOption("dfs");
  await button("Remove").click();
  await panel("Draft").getByText("default search dfs").waitFor();
  await button("Undo remove search bfs").click();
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
  await panel("Draft").getByText("exclude optimize").waitFor();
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

test("a dropped connection shows, and the page then catches up", async () => {
  await page.getByRole("link", { name: "kleetune" }).click();
  await panel("Campaigns").getByText("calc").waitFor();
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

  await button("Resume").click();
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
  expect(table.trim().split("\n")).toHaveLength(1 + 2 * trialsPerIteration);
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
