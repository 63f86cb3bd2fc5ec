// Tokens, and what a read-only one allows.

import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { eventually, openPage, seriousViolations } from "./support/browser";
import { runUntilReview } from "./support/campaigns";
import { markup } from "./support/daemon";
import { browser, button, daemon, goTo, menuItem, page, proxy, saved, startSession } from "./support/session";

startSession();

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

const readOnlyAddress = async (fragment: string) => {
  const token = await readFile(`${daemon.folder}/data ${markup}/token-read-only`, "utf8");
  return new URL(`?token=${token.trim()}${fragment}`, proxy.address);
};

test("read-only access is shown, disables every change, and still exports", async () => {
  await runUntilReview(daemon, 4);
  await daemon.command("refine", "calc", "exclude", "optimize");
  const { page: guest, problems } = await openPage(browser, await readOnlyAddress("#/campaigns/calc/refine"));
  await button("Read-only", guest).waitFor();

  for (const name of [
    "Pause",
    "Start next iteration",
    "Undo exclude optimize",
    "Edit search",
    "Remove search = dfs",
  ])
    expect(await button(name, guest).isDisabled(), name).toBe(true);
  expect(await seriousViolations(guest)).toEqual([]);
  await button("More for calc", guest).click();
  expect(await menuItem("Stop", guest).isDisabled()).toBe(true);
  expect(String(await saved(() => menuItem("Trials as CSV", guest).click(), guest))).toContain("Coverage");

  await goTo("#/campaigns/calc/analyse?select=1.2", guest);
  await guest.getByText("2 trials selected · Acc").waitFor();
  for (const name of ["Make group", "Cluster…"])
    expect(await button(name, guest).isDisabled(), name).toBe(true);
  await goTo("#/", guest);
  for (const name of ["Import", "Back up", "New campaign"])
    expect(await button(name, guest).isDisabled(), name).toBe(true);
  await goTo("#/new", guest);
  await guest.getByText("Read-only access cannot create a campaign").waitFor();
  expect(problems).toEqual([]);
  await guest.close();
});

test("neither a read-only link nor an outdated one replaces the owner's token", async () => {
  const tab = await page.context().newPage();
  await tab.goto(new URL("?token=outdated", proxy.address).href);
  await button("Pause", tab).waitFor();
  await tab.goto((await readOnlyAddress("")).href);
  await button("Read-only", tab).waitFor();
  await tab.reload();
  await button("Read-only", tab).waitFor();

  const later = await page.context().newPage();
  await later.goto(proxy.address.origin + proxy.address.pathname);
  await button("Pause", later).click();
  await eventually(() => daemon.command("status", "calc")).toMatchObject({ state: "paused" });

  await button("Read-only", tab).click();
  await menuItem("Use my full access", tab).click();
  await button("Resume", tab).click();
  await eventually(() => daemon.command("status", "calc")).toMatchObject({ state: "review" });
});
