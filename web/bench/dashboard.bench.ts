// How fast the Analyse page is, in Chromium against the real daemon. docs/analyse.md explains the figures.

import { execFile } from "node:child_process";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { greatest, max, median, range, sum } from "d3-array";
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../e2e/support/browser";
import { buildTarget, type Daemon, startDaemon } from "../e2e/support/daemon";
import { generateCampaign, sourceFiles } from "./generate";
import { answerTime, type Sight, sighted, watch } from "./stopwatch";

const LOADS = 3;
const GESTURES = 7;
const LIVE_TRIALS = 7;

const views = {
  map: { selector: ".dots path" },
  trials: { selector: ".trial-table tbody tr" },
  groups: { selector: ".group-table tbody tr" },
  values: { selector: ".trial-table td .truncate" },
  matrix: { selector: ".group-table .cell button", text: "0" },
  comparison: { selector: ".difference-row.list-row" },
  code: { selector: ".region-row.list-row" },
  parameters: { selector: ".parameter-row.list-row" },
} satisfies Record<string, Sight>;

/** With these on the screen, trials can be selected and grouped. */
const usable = ["map", "trials", "groups"];

const milliseconds = (time: number | undefined) => `${Math.round(time ?? Number.NaN)} ms`;
const spread = (times: number[]) =>
  `median ${milliseconds(median(times))}, worst ${milliseconds(max(times))}`;

describe.each([2200, 22_000])("%i trials", (trials) => {
  let daemon: Daemon;
  let browser: Browser;
  let page: Page;
  const report = (line: string) => process.stdout.write(`${trials} trials: ${line}\n`);

  /** Each load has a new profile, so the browser's own cache is always empty. */
  async function load() {
    await page?.close();
    page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    await watch(page, views);
    await page.goto(`${daemon.address}#/campaigns/bench/analyse`, { waitUntil: "commit" });
    const times = new Map<string, number>();
    for (const name of Object.keys(views)) times.set(name, await sighted(page, name));
    return times;
  }

  async function timeLoads(title: string, count: number, before?: () => Promise<void>) {
    const loads: Map<string, number>[] = [];
    for (const _ of range(count)) {
      await page?.close();
      await before?.();
      loads.push(await load());
    }
    const typical = (name: string) => median(loads, (times) => times.get(name)) ?? Number.NaN;
    const ready = median(loads, (times) => max(usable, (name) => times.get(name)));
    const slowest = greatest(Object.keys(views), typical) ?? "";
    report(
      `${title}: usable after ${milliseconds(ready)}; last, ${slowest}, after ${milliseconds(typical(slowest))}`,
    );
    report(
      `  ${Object.keys(views)
        .map((name) => `${name} ${Math.round(typical(name))}`)
        .join(", ")}`,
    );
  }

  async function timeGestures(title: string, gesture: (round: number) => Promise<number>) {
    const times = [];
    for (const round of range(GESTURES)) times.push(await gesture(round));
    report(`${title}: ${spread(times)}`);
  }

  /** The figures come last: the map and the table have the selection by then. */
  async function timeSelection(gesture: () => Promise<void>) {
    const time = await answerTime(page, gesture, { selector: ".selection-bar output", text: "Acc" });
    await page.getByRole("button", { name: "Clear selection" }).click();
    return time;
  }

  beforeAll(async () => {
    [daemon, browser] = await Promise.all([startDaemon(), launchChromium()]);
    await daemon.command("import", "bench", ...(await generateCampaign(daemon.folder, trials)));
  });

  afterAll(async () => {
    await browser?.close();
    await daemon?.stop();
  });

  test("the first visit, which lays out the map", async () => {
    await timeLoads("first visit", 1);
  });

  test("a daemon that has just started", async () => {
    await timeLoads("cold daemon", LOADS, daemon.restart);
  });

  test("a daemon that has been asked before", async () => {
    await timeLoads("warm daemon", LOADS);
  });

  test("the browser gets a small part of the branch sets' size", async () => {
    const answers = await page.evaluate(() =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => name.includes("/api/"))
        .map(({ decodedBodySize, encodedBodySize }) => ({ decodedBodySize, encodedBodySize })),
    );
    const json = sum(answers, (answer) => answer.decodedBodySize);
    const sent = sum(answers, (answer) => answer.encodedBodySize);
    const sets = (await stat(join(daemon.folder, "coverage.txt"))).size;
    const [jsonMb, sentMb, setsMb] = [json, sent, sets].map((bytes) => `${(bytes / 1e6).toFixed(1)} MB`);
    report(`a load takes ${jsonMb} of JSON, sent as ${sentMb}; the branch sets are ${setsMb}`);
    expect(json).toBeLessThan(sets / 10);
  });

  test("a lasso", async () => {
    const map = await page.getByRole("application", { name: "Lasso" }).boundingBox();
    if (!map) throw new Error("the map is not on the screen");
    const moveTo = (x: number, y: number) => page.mouse.move(map.x + map.width * x, map.y + map.height * y);
    await timeGestures("lasso", async (round) => {
      // Each is larger than the last, so that none is answered from the page's memory.
      const radius = 0.3 + 0.02 * round;
      await moveTo(0.5 + radius - 0.01, 0.5);
      await page.mouse.down();
      for (const angle of range(0, 2 * Math.PI, 0.2)) {
        await moveTo(0.5 + radius * Math.cos(angle), 0.5 + radius * Math.sin(angle));
      }
      return timeSelection(() => page.mouse.up());
    });
  });

  test("a click on a value", async () => {
    await page
      .getByRole("region", { name: "Parameters" })
      .getByRole("button", { name: "search", exact: true })
      .click();
    const values = page.getByRole("button", { name: "Select the trials with search" });
    await timeGestures("value", (round) => timeSelection(() => values.nth(round).click()));
  });

  test("a click on a pair of groups", async () => {
    await daemon.command("groups", "bench", "cluster", `${GESTURES + 1}`);
    await page.locator(".group-table", { hasText: `Cluster ${GESTURES + 1}` }).waitFor();
    await load();
    await timeGestures("pair", (round) => {
      const name = `Cluster ${round + 2}`;
      const cell = page.getByRole("button", { name: `Compare Cluster 1 with ${name}.` });
      return answerTime(page, () => cell.click(), { selector: ".compared[aria-busy=false] th", text: name });
    });
  });

  test("a trial that finishes", async () => {
    await buildTarget(daemon);
    await promisify(execFile)("cc", ["-O0", "--coverage", ...sourceFiles, "-o", "target"], {
      cwd: daemon.folder,
    });
    const file = await daemon.write(
      "bench.toml",
      `name = "bench"
       target = { bitcode = "sample.bc", binary = "target" }
       engine = { klee = ${JSON.stringify([join(daemon.folder, "klee"), "--stand-in-delay=1500"])} }
       tuner = { kind = "random", seed = 1 }
       budget = { trials_per_iteration = 1000, workers = 1 }`,
    );
    await daemon.command("submit", file);
    await load();
    const { body } = await fetch(new URL(`api/v1/events${daemon.address.search}`, daemon.address));
    const events =
      body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ?? [];
    const delays: Promise<number>[] = [];
    for await (const { data } of events) {
      const { kind, trial } = JSON.parse(data);
      if (kind !== "trial") continue;
      const announced = performance.now();
      const row = { selector: `.trial-table [aria-label="Open trial ${trial}"]` };
      delays.push(page.evaluate((row) => window.painted(row), row).then(() => performance.now() - announced));
      if (delays.length === LIVE_TRIALS) break;
    }
    const times = await Promise.all(delays);
    report(`a finished trial is in the table: ${spread(times)}`);
  });
});
