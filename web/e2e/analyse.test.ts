// The linked views of the Analyse page. Expected figures come from the command line or the imported files.

import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { eventually, seriousViolations } from "./support/browser";
import { importTrials, runUntilReview } from "./support/campaigns";
import { markup } from "./support/daemon";
import {
  allowFailedRequests,
  button,
  daemon,
  goTo,
  page,
  panel,
  startSession,
  toast,
  visit,
} from "./support/session";

startSession("#/campaigns/calc/monitor", (daemon) =>
  Promise.all([runUntilReview(daemon, 36), importTrials(daemon, "old")]),
);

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

test("a filter takes ranges, separators and any case", async () => {
  await goTo("#/campaigns/old/analyse");
  for (const [filter, count] of [
    ["Coverage=1,426", 1],
    ["COVERAGE=1,380..1,426", 3],
    ["Search=DFS", 20],
  ] as const) {
    await page.getByLabel("Filter trials").fill(filter);
    await panel("Trials").getByText(`${count} of 60 trials`, { exact: true }).waitFor();
  }
});

test("a double click on the map keeps the selection", async () => {
  await goTo("#/campaigns/old/analyse?select=1.2.3");
  await page.getByText("3 trials selected").waitFor();

  await page.getByRole("application", { name: "Lasso" }).dblclick({ position: { x: 3, y: 3 }, delay: 50 });

  expect(page.url()).toContain("select=1.2.3");
  await page.getByText("3 trials selected").waitFor();
});

test("a selection that reaches beyond the iteration says so, and so does its group", async () => {
  await goTo("#/campaigns/old/analyse?select=24.25.26.27.28.29.30.31.32.33.34.35.36&iteration=1");
  await page.getByText("13 trials selected, 7 in iteration 1").waitFor();

  await button("Make group").click();

  await eventually(() => toast("of 13 trials").textContent()).toContain("iteration 1, where it has 7 trials");
  expect((await daemon.command("groups", "old")).at(-1).figures.size).toBe(13);
});

test("a link to a deleted group says what is shown in its place", async () => {
  const { name } = (await daemon.command("groups", "old")).at(-1);

  await daemon.command("groups", "old", "delete", name);

  await page.getByRole("alert").getByText("This link's group A has been deleted").waitFor();
  await button("Keep these").click();
  await page.getByText("has been deleted").waitFor({ state: "detached" });
  allowFailedRequests(/status of 404/);
});

test("the code's bars are those of the groups now chosen", async () => {
  const widths = (side: string) =>
    panel("Code")
      .locator(`.gauge i.${side}`)
      .evaluateAll((bars: HTMLElement[]) => bars.map(({ style }) => Number.parseFloat(style.width)));
  await goTo("#/campaigns/old/analyse?a=bottom&b=top");
  await eventually(async () => Math.max(...(await widths("b")))).toBeGreaterThan(0);

  // The failed trials lead in nothing.
  await goTo("#/campaigns/old/analyse?a=all&b=failed");

  await eventually(() => widths("b")).toEqual(Array(7).fill(0));
});

test("a focus on an import does not speak of tests to come", async () => {
  await daemon.command("refine", "old", "focus", "part1.c");
  await visit("Refine");
  await page.getByText("Reached; imported without tests").waitFor();
});
