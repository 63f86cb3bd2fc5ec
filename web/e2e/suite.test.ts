// Reading a test, the two exports, examples, and a campaign that counts only some files.

import { readFile } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { patience, seriousViolations } from "./support/browser";
import { importTrials } from "./support/campaigns";
import { buildTarget, markup, writeCampaign } from "./support/daemon";
import { browser, button, daemon, goTo, menuItem, page, panel, saved, startSession } from "./support/session";

startSession("#/campaigns/calc/monitor", async (daemon) => {
  await Promise.all([buildTarget(daemon), daemon.write("calc.gate", ""), importTrials(daemon, "whole")]);
  const file = await readFile(await writeCampaign(daemon, "calc", 2), "utf8");
  const finding = file.replace(`default = "normal"`, `default = "bug"`);
  await daemon.command(
    "submit",
    await daemon.write("calc.toml", `${finding}\n[coverage]\ninclude = ["*.c"]`),
  );
  const isInReview = async () => (await daemon.command("status", "calc")).state === "review";
  await vi.waitUntil(isInReview, { timeout: patience, interval: 200 });
});

test("a bug shows its input, and its test opens with the .ktest file", async () => {
  await panel("Bugs").getByText("./sample '-!'").waitFor();
  await panel("Bugs")
    .getByRole("button", { name: /^Test \d+$/ })
    .click();

  const dialog = page.getByRole("dialog", { name: /^Test \d+$/ });
  await dialog.getByText("./sample '-!'").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  const ktest = await saved(() => dialog.getByRole("button", { name: ".ktest" }).click());
  expect(ktest.subarray(0, 5).toString()).toBe("KTEST");
  await button("Close").click();
});

test("the menu saves a suite, and a report that shows the source as text", async () => {
  await button("More for calc").click();
  expect((await saved(() => menuItem("A test suite").click())).includes("calc-suite/run.sh")).toBe(true);

  await button("More for calc").click();
  const html = await saved(() => menuItem("A coverage report").click());
  const report = await browser.newPage();
  await report.setContent(html.toString());
  expect(await report.locator(".source").textContent()).toContain(markup);
  expect(await report.locator("img").count()).toBe(0);
  expect(await report.locator(".source ins").count()).toBe((await daemon.command("status", "calc")).acc);
  await report.close();
});

test("an uploaded example is measured and listed, shows in Acc's origins, and can be removed", async () => {
  await button("Add examples").click();
  const dialog = page.getByRole("dialog", { name: "Add examples" });
  await dialog.getByLabel("Arguments").fill("--max -mo 'a b.txt'");
  const script = { name: "a b.txt", mimeType: "text/plain", buffer: Buffer.from("#\n99*d-0/55555") };
  await dialog.getByLabel("Files", { exact: true }).setInputFiles(script);
  expect(await seriousViolations(page)).toEqual([]);
  await button("Add").click();

  await panel("Examples").getByText("--max -mo 'a b.txt'").waitFor();
  const [{ id, size, added }] = await daemon.command("examples", "calc");
  expect(size).toBe(script.buffer.length);
  await page.locator(".figures").getByText(`examples ${added}`).waitFor();
  await panel("Coverage").getByText("First by examples").waitFor();

  await button(`Remove example ${id}`).click();
  await button("Remove").click();
  await panel("Examples").getByText("No examples").waitFor();
  await panel("Coverage").getByText("First by examples").waitFor({ state: "detached" });
});

async function savedChart(view: string) {
  await panel(view).getByRole("button", { name: "Save chart" }).click();
  return String(await saved(() => menuItem("Save as SVG").click()));
}

test("the scope is beside the figures, and a comparison across scopes says so", async () => {
  await page.getByRole("banner").getByRole("button", { name: "Scope: only *.c" }).waitFor();
  expect(await savedChart("Coverage")).toContain("Scope: only *.c");

  await goTo("#/compare?names=calc,whole");

  await page.getByText("not comparable: only *.c in calc; every file in whole").waitFor();
  expect(await savedChart("Median Acc")).toContain("different scopes");
});
