// Campaigns for a test to start from.

import { vi } from "vitest";
import { patience } from "./browser";
import { buildTarget, type Daemon, writeCampaign } from "./daemon";

/** Runs the first iteration of `calc` on the stand-in, and leaves it awaiting its review. */
export async function runUntilReview(daemon: Daemon, trials: number) {
  await Promise.all([buildTarget(daemon), daemon.write("calc.gate", "")]);
  await daemon.command("submit", await writeCampaign(daemon, "calc", trials));
  const isInReview = async () => (await daemon.command("status", "calc")).state === "review";
  await vi.waitUntil(isInReview, { timeout: patience, interval: 200 });
}

export const searchers = ["nurs:covnew-with-a-long-name", "dfs", "bfs"];

/**
 * Imports 60 trials in two iterations of 30. Every tenth failed. The others cover by their searcher, and 24 flags
 * go with the searcher. Trial 1 covers 1,426 branches.
 */
export async function importTrials({ command, write }: Daemon, name: string) {
  const upTo = (count: number, first = 1) => Array.from({ length: count }, (_, index) => first + index);
  const flags = upTo(24).map((flag) => `flag-${flag}`);
  const trials = upTo(60).map((id) => {
    const kind = (id - 1) % 3;
    const branches = id % 10 === 0 ? [] : upTo(1426 - 200 * kind - 7 * (id - 1), 1 + 300 * kind);
    const row = [Math.ceil(id / 30), searchers[kind], ...flags.map(() => kind === 0), branches.length];
    return { row: row.join(), set: `{${branches.join(", ")}}` };
  });
  const head = ["Iteration", "search", ...flags, "Coverage"].join();
  const places = upTo(1800).map((id) => [id, `File:part${Math.floor(id / 270)}.c Line:${id}`]);
  await command(
    ...[
      "import",
      name,
      "--trials",
      await write("trials.csv", [head, ...trials.map(({ row }) => row)].join("\n")),
    ],
    ...["--coverage", await write("coverage.txt", trials.map(({ set }) => set).join("\n"))],
    ...["--branches", await write("branches.json", JSON.stringify(Object.fromEntries(places)))],
  );
}
