// Saved charts fit a paper, whatever the theme and the window.

import { expect, test } from "vitest";
import { eventually } from "./support/browser";
import { importTrials, searchers } from "./support/campaigns";
import { markup } from "./support/daemon";
import { browser, goTo, menuItem, page, panel, saved, startSession } from "./support/session";

const longName = `a group with a name too long for any legend on the screen ${markup}`.slice(-60).trim();

startSession("#/", async (daemon) => {
  for (const name of ["old", "older"]) await importTrials(daemon, name);
  await daemon.command("groups", "old", "add", longName, "--value", `search=${searchers[0]}`);
});

async function save(view: string, format: "SVG" | "PNG") {
  await eventually(() => page.locator(".loading, [aria-busy=true]").count()).toBe(0);
  await panel(view).getByRole("button", { name: "Save chart" }).click();
  return saved(() => menuItem(format).click());
}

/** As a viewer without the page's style sheets shows it. */
async function inspect(svg: Buffer) {
  const viewer = await browser.newPage();
  await viewer.setContent(String(svg));
  const seen = await viewer
    .locator("svg")
    .first()
    .evaluate((chart) => {
      const { left, top, right, bottom, width, height } = chart.getBoundingClientRect();
      const texts = [...chart.querySelectorAll("text")].filter((text) => text.textContent);
      const isCut = (box: DOMRect) =>
        box.left < left || box.top < top || box.right > right || box.bottom > bottom;
      const brightness = (text: Element) =>
        Math.min(...(getComputedStyle(text).fill.match(/\d+/g) ?? []).map(Number));
      return {
        aspect: height / width,
        words: texts.map((text) => text.textContent).join(" "),
        cut: texts.filter((text) => isCut(text.getBoundingClientRect())).map((text) => text.textContent),
        pale: texts.filter((text) => brightness(text) > 110).map((text) => text.textContent),
      };
    });
  await viewer.close();
  return seen;
}

test.each([
  ["Coverage", "campaigns/old/monitor", "Failed trial"],
  ["Iterations", "campaigns/old/monitor", "Iteration 2"],
  ["Median Acc", "compare?names=old,older", "older"],
  ["Parameters", "campaigns/old/analyse", "flag-1"],
  ["Coverage map", "campaigns/old/analyse?colour=by-search", searchers[0]],
  ["Groups", "campaigns/old/analyse", longName],
  ["Comparison", "campaigns/old/analyse?a=1&b=all", longName],
  ["Comparison", "campaigns/old/analyse?a=1&b=all&compare=branches", longName],
])("%s at %s is whole, dark on white and of a page's shape", async (view, address, words) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await goTo(`#/${address}`);

  const svg = await save(view, "SVG");

  expect(String(svg)).not.toMatch(/var\(--|class=/);
  const { aspect, ...seen } = await inspect(svg);
  expect(seen).toEqual({ words: expect.stringContaining(words), cut: [], pale: [] });
  expect(aspect).toBeGreaterThan(0.3);
  expect(aspect).toBeLessThan(1.3);
});

test("a PNG has over 300 dots for each inch of a page's width", async () => {
  const png = await save("Groups", "PNG");

  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBeGreaterThan(300 * 6.5);
});
