// A campaign is deleted under pages that show it.

import { expect, test } from "vitest";
import { openPage, seriousViolations } from "./support/browser";
import { importTrials } from "./support/campaigns";
import {
  allowFailedRequests,
  browser,
  button,
  daemon,
  expectFailedRequests,
  goTo,
  menuItem,
  page,
  panel,
  proxy,
  startSession,
  toast,
} from "./support/session";

startSession("#/", async (daemon) => {
  for (const name of ["one", "two", "three"]) await importTrials(daemon, name);
});

test("a deletion in one tab reaches the list, an open page and Compare in others", async () => {
  const open = async (fragment: string) => (await openPage(browser, new URL(fragment, proxy.address))).page;
  const list = await open("#/");
  const analyse = await open("#/campaigns/two/analyse?trial=1");
  const compare = await open("#/compare?names=one,two,three");
  await panel("Campaigns", list).getByRole("link", { name: "two" }).waitFor();
  await analyse.getByRole("dialog", { name: "Trial 1" }).waitFor();
  await compare.getByRole("rowheader", { name: "one against two" }).waitFor();

  await button("More for two").click();
  await menuItem("Delete").click();
  await button("Delete").dblclick();

  await toast("two: deleted").waitFor();
  await panel("Campaigns", list).getByRole("link", { name: "two" }).waitFor({ state: "detached" });
  await analyse.getByText("There is no campaign named two").waitFor();
  expect(await seriousViolations(analyse)).toEqual([]);
  await compare.getByText("two has been deleted").waitFor();
  await compare.getByRole("rowheader", { name: "one against two" }).waitFor({ state: "detached" });
  await compare.getByRole("rowheader", { name: "one against three" }).waitFor();
  await Promise.all([list, analyse, compare].map((tab) => tab.close()));
});

test("a new campaign of the same name shows nothing of the old", async () => {
  await goTo("#/campaigns/one/analyse");
  await panel("Trials").getByText("60 trials").waitFor();

  await daemon.command("delete", "one");
  await page.getByText("There is no campaign named one").waitFor();
  await daemon.command(
    "import",
    "one",
    "--trials",
    await daemon.write("new.csv", "search,Coverage\ndfs,5\nbfs,7"),
  );

  await panel("Trials").getByText("2 trials").waitFor();
  expect(await page.getByText("flag-1").count()).toBe(0);
  allowFailedRequests(/status of 404/);
});

test("a deletion while the connection is down shows once it is back", async () => {
  proxy.cut();
  await page.getByText("Connection lost").waitFor();
  await daemon.command("delete", "one");
  proxy.mend();

  await page.getByText("There is no campaign named one").waitFor();
  expectFailedRequests(/Failed to load resource/);
});
