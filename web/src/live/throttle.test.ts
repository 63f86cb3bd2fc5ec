import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { throttle } from "./throttle";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

test("a burst runs once at its start, and once more after the work and the rest", async () => {
  const starts: number[] = [];
  const request = throttle(() => {
    starts.push(Date.now());
    return new Promise((resolve) => setTimeout(resolve, 500));
  }, 100);
  for (let count = 0; count < 50; count += 1) request();
  await vi.advanceTimersByTimeAsync(5000);
  request();
  expect(starts).toEqual([0, 600, 5000]);
});
