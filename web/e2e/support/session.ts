// A test file's daemon, proxy and page. Its tests run in order, each from where the last ended, and fail on any
// error in the browser.

import { readFile } from "node:fs/promises";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium, openPage } from "./browser";
import { type Daemon, startDaemon } from "./daemon";
import { startProxy } from "./proxy";

export let daemon: Daemon;
export let proxy: Awaited<ReturnType<typeof startProxy>>;
export let browser: Browser;
export let page: Page;
let problems: string[] = [];

/** `prepare` fills the daemon, before the page opens at `fragment`. */
export function startSession(fragment = "", prepare?: (daemon: Daemon) => Promise<unknown>) {
  beforeAll(async () => {
    daemon = await startDaemon();
    proxy = await startProxy(daemon.address);
    [browser] = await Promise.all([launchChromium(), prepare?.(daemon)]);
    ({ page, problems } = await openPage(browser, new URL(fragment, proxy.address)));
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
}

export const button = (name: string | RegExp, on = page) => on.getByRole("button", { name, exact: true });
export const panel = (name: string, on = page) => on.getByRole("region", { name, exact: true });
export const menuItem = (name: string, on = page) => on.getByRole("menuitem", { name });
export const toast = (hasText: string) => page.locator(".toast", { hasText });
export const visit = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
export const goTo = (fragment: string, on = page) => on.evaluate((to) => location.assign(to), fragment);

export async function saved(click: () => Promise<void>, on = page) {
  const [download] = await Promise.all([on.waitForEvent("download"), click()]);
  return readFile(await download.path());
}

export async function dismissToasts() {
  await page
    .locator(".toast [aria-label=Dismiss]")
    .evaluateAll((all: HTMLElement[]) => all.map((it) => it.click()));
}

/** The middle of a control, once it can be clicked. */
export async function middleOf(control: Locator): Promise<[number, number]> {
  await control.click({ trial: true });
  const box = await control.boundingBox();
  if (!box) throw new Error(`${control} is not on screen`);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** Chromium logs every failed request as an error. This takes away those that the test may have brought about. */
export function allowFailedRequests(pattern: RegExp) {
  problems.push(...problems.splice(0).filter((problem) => !pattern.test(problem)));
}

export function expectFailedRequests(pattern: RegExp) {
  expect(problems).toContainEqual(expect.stringMatching(pattern));
  allowFailedRequests(pattern);
}
