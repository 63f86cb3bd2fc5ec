// A campaign is created, refined by two people at once, compared and exported, all in the browser.
// Each test starts where the last ended. The command line only looks on.

import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { eventually, openPage, seriousViolations } from "./support/browser";
import { buildTarget, markup } from "./support/daemon";
import {
  browser,
  button,
  daemon,
  goTo,
  menuItem,
  page,
  panel,
  saved,
  startSession,
  toast,
} from "./support/session";

const space = `[parameters]
stand-in = { values = ["normal", "reject"], default = "normal" }
search = { values = ["dfs", "bfs", "random-path"], default = "bfs" }
max-depth = { range = [1, 100], default = 50 }
sym-arg = { range = [1, 8], repeat = [1, 3], default = [2] }`;

let other: Page;

const field = (name: string, on = page) => on.getByLabel(name, { exact: true });
const dialog = (on = page) => on.getByRole("dialog");
const draft = () => daemon.command("refine", "calc.1");
const drafted = async () => (await draft()).edits.map(({ text }: { text: string }) => text);

async function fill(fields: Record<string, string>, on = page) {
  for (const [name, text] of Object.entries(fields)) await field(name, on).fill(text);
}

async function send(label: string, on = page) {
  await dialog(on).getByRole("button", { name: label, exact: true }).click();
  await dialog(on).waitFor({ state: "detached" });
}

async function choose(menu: string, item: string) {
  await button(menu).click();
  await menuItem(item).click();
}

startSession("", (daemon) => Promise.all([buildTarget(daemon), daemon.write(`${markup}.toml`, space)]));

test("the form chooses files on the server, shows a mistake at its field, and has doctor's findings", async () => {
  await button("New campaign").click();
  await button("Browse for Bitcode").click();
  await field("Folder").fill(daemon.folder);
  await page.keyboard.press("Enter");
  await button("sample.bc").dblclick();
  await button("Browse for Binary").click();
  await button("sample").click();
  await send("Choose");
  expect(await field("Name").inputValue()).toBe("sample");
  await field("Space").selectOption("file");
  await button("Browse for Space file").click();
  await button(`${markup}.toml`).dblclick();
  await field("Tuner").selectOption("random");
  await fill({ Name: "calc", Repeats: "2", KLEE: `${daemon.folder}/klee`, Iterations: "2" });
  await fill({ "Trials per iteration": "20", "Total time": "soon", Start: "2099-01-01T12:00" });
  await page.locator("[name=total_time][aria-invalid=true]").waitFor();
  await field("Total time").fill("2h");

  await button("Check").click();

  await panel("Doctor").getByText("the defaults covered").waitFor();
  await panel("Doctor").getByText("4 parameters").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});

test("the downloaded file is the campaign that starts, once", async () => {
  const text = String(await saved(() => button("Download").click()));
  await button("Start").dblclick();
  await page.getByRole("banner").getByText("Scheduled").waitFor();

  expect(await readFile(`${daemon.folder}/data ${markup}/campaign-files/calc.toml`, "utf8")).toBe(text);
  const plan = { tuner: "random", budget: { total_time: 7200, trials_per_iteration: 20 } };
  expect(await daemon.command("status")).toMatchObject([
    { name: "calc.1", series: "calc", plan },
    { name: "calc.2", series: "calc", plan },
  ]);
});

test("a limit is lifted, and a changed schedule lets the campaign run", async () => {
  await choose("More for calc.1", "Change the budget");
  await field("Total time").clear();
  await send("Change");
  await choose("More for calc.1", "Change the schedule");
  expect(await field("Start").inputValue()).toBe("2099-01-01T12:00");
  await field("Start").clear();
  await send("Change");

  await page.getByRole("link", { name: "calc.1 awaits your review" }).click();
  expect((await daemon.command("status", "calc.1")).plan.budget.total_time).toBeNull();
});

test("two people edit one parameter, and neither change is lost unasked", async () => {
  ({ page: other } = await openPage(browser, new URL("#/campaigns/calc.1/refine", daemon.address)));
  await button("Edit max-depth").click();
  await fill({ From: "10", Reason: "mine" });
  await button("Edit max-depth", other).click();
  await fill({ Default: "40", To: "90" }, other);
  await send("Add to draft", other);

  await dialog().getByText("To: now 90").waitFor();
  await send("Add to draft");
  expect(await drafted()).toEqual(["range max-depth 1 90", "default max-depth 40", "range max-depth 10 90"]);

  await button("Edit max-depth").click();
  await field("Default").fill("20");
  await button("Edit max-depth", other).click();
  await field("Default", other).fill("30");
  await send("Add to draft", other);
  await dialog().getByText("Default: now 30").waitFor();
  await button("Add to draft").click();
  await page.locator("input[type=checkbox]:invalid:focus").check();
  expect((await drafted()).at(-1)).toBe("default max-depth 30");
  await send("Add to draft");
  expect((await drafted()).slice(3)).toEqual(["default max-depth 30", "default max-depth 20"]);
});

test("a double click makes one edit or undoes one, and says so", async () => {
  const before = await drafted();
  await button("Exclude search: hold it at bfs").dblclick();
  await panel("Draft").getByText("exclude search", { exact: true }).first().waitFor();
  await button("Undo default max-depth 30").dblclick();
  await toast("Taken out of the draft: default max-depth 30").waitFor();
  await button("Undo exclude search").click();

  await eventually(drafted).toEqual(before.toSpliced(3, 1));
});

test("a parameter is added, a pair forbidden and a value fixed, each for a reason", async () => {
  await choose("New edit", "Add a parameter");
  await page.getByRole("radio", { name: "A range" }).click();
  await fill({ Option: "max-solver-time", From: "2s", To: "9s", Reason: "slow queries" });
  await send("Add to draft");
  await choose("New edit", "Forbid a combination");
  await field("Parameter 1").selectOption("search");
  await field("Parameter 2").selectOption("max-depth");
  await fill({ "Value 1": "dfs", "Value 2": "60..90", Reason: markup });
  await send("Add to draft");
  await choose("New edit", "Fix a value");
  await fill({ Option: "--optimize", Value: "true" });
  await send("Add to draft");
  await button("Give a reason for fix optimize true").click();
  await field("Reason").fill("an afterthought");
  await send("Keep");

  expect((await draft()).edits.slice(-3)).toMatchObject([
    { text: "add-parameter max-solver-time 2..9", reason: "slow queries" },
    { text: "forbid max-depth=60..90 search=dfs", reason: markup },
    { edit: { action: "fix", option: "optimize", value: true }, reason: "an afterthought" },
  ]);
});

test("all suggestions are staged at the price shown, and the history has what they changed", async () => {
  const before = (await draft()).preview.price.trials;
  await button("Add all…").click();
  const shown = await dialog().getByRole("row", { name: "Together" }).getByRole("cell").first().textContent();
  await send("Add all");
  expect((await draft()).preview.price.trials).toBe(before + Number(shown));

  await button("Start next iteration").click();
  await page.getByRole("banner").getByText("Finished").waitFor();
  await page.mouse.move(0, 0);

  const { acc, acc_30, n_failed } = (await daemon.command("status", "calc.1")).iterations[1];
  const latest = panel("History").getByRole("listitem").first();
  await eventually(() => latest.locator("strong").allTextContents()).toEqual(
    [acc, acc_30, n_failed].map(String),
  );
  const removal = latest.locator(".history-batch", { hasText: "remove stand-in reject" });
  expect(await removal.locator("del, ins").allTextContents()).toEqual(["normal, reject", "normal"]);
  expect(await seriousViolations(page)).toEqual([]);
});

test("the series is compared without its waiting repeat, and the trials export", async () => {
  await button("More for calc.1").click();
  const table = String(await saved(() => menuItem("Trials as CSV").click()));
  expect(table.trim().split("\n")).toHaveLength(1 + 40);

  await page.getByRole("link", { name: "kleetune" }).click();
  await page.getByRole("link", { name: "Compare" }).click();
  await field("calc").check();
  await page.getByText("left out, with no finished trial yet: calc.2").waitFor();
  await page.getByRole("rowheader", { name: "calc" }).waitFor();
});

test("a dialog that meets someone else's edit shows it, and can then go on", async () => {
  await Promise.all([page, other].map((on) => goTo("#/campaigns/calc.2/refine", on)));
  await button("Start next iteration").click();
  await panel("Draft", other).getByText("No edits yet").waitFor();
  await button("Remove search = dfs", other).click();

  await dialog().getByText("remove search dfs").waitFor();
  await field("Start with this draft").check();
  await send("Start next iteration");

  await eventually(() => daemon.command("refine", "calc.2", "history")).toMatchObject([
    {},
    { edits: [{ text: "remove search dfs" }] },
  ]);
});
