import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { expect } from "vitest";

/** Long enough for a loaded machine, so that only a real fault reaches it. */
export const patience = 120_000;

/** Asks again and again, until the expectation that follows holds. */
export const eventually = <T>(look: () => Promise<T> | T) =>
  expect.poll(look, { timeout: patience, interval: 200 });

export function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("these tests need chromium on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page in a new profile. `problems` gathers errors, alerts and requests to any other origin. */
export async function openPage(browser: Browser, address: URL, viewport = { width: 1366, height: 768 }) {
  const page = await (await browser.newContext({ viewport })).newPage();
  page.setDefaultTimeout(patience);
  const problems: string[] = [];
  page.on(
    "console",
    (message) =>
      message.type() === "error" && problems.push(`${message.text()} at ${message.location().url}`),
  );
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("dialog", (dialog) => {
    problems.push(`an alert: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== address.origin) problems.push(`a request to ${request.url()}`);
  });
  await page.goto(address.href);
  return { page, problems };
}

/** What axe finds serious or critical on the page as it is, in either theme. */
export async function seriousViolations(page: Page): Promise<string[]> {
  await eventually(() => page.locator(".loading").count()).toBe(0);
  await page.evaluate(axe.source);
  const found = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const { violations } = await page.evaluate<axe.AxeResults>(
      `axe.run({ preload: false, resultTypes: ["violations"] })`,
    );
    for (const { impact, id, nodes } of violations) {
      if (impact === "serious" || impact === "critical") {
        found.push(
          ...nodes.map(({ html, failureSummary }) => `${colorScheme}: ${id}: ${html} ${failureSummary}`),
        );
      }
    }
  }
  return found;
}
