// Times within the page, on its own clock, so that the driver's round trips are not counted.

import type { Page } from "playwright-core";

/** An element that a selector matches, and whose text has `text` in it. */
export interface Sight {
  selector: string;
  text?: string;
}

declare global {
  interface Window {
    /** When the frame that first shows it has been drawn, in milliseconds since the navigation began. */
    painted: (sight: Sight) => Promise<number>;
    sightings: Record<string, Promise<number>>;
    released: number;
  }
}

/** From the start of the next navigation, notes when each of `sights` is first on the screen. */
export async function watch(page: Page, sights: Record<string, Sight>) {
  await page.addInitScript((sights) => {
    window.painted = ({ selector, text = "" }) =>
      new Promise((resolve) => {
        const look = () => {
          const found = [...document.querySelectorAll(selector)].some((one) =>
            one.textContent.includes(text),
          );
          // A task queued from a frame's callback runs after that frame's layout and paint.
          if (found) setTimeout(() => resolve(performance.now()));
          else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
      });
    window.sightings = Object.fromEntries(
      Object.entries(sights).map(([name, sight]) => [name, window.painted(sight)]),
    );
    addEventListener("pointerup", ({ timeStamp }) => Object.assign(window, { released: timeStamp }), true);
  }, sights);
}

export const sighted = (page: Page, name: string) =>
  page.evaluate(
    (name) => window.sightings[name] ?? Promise.reject(new Error(`nobody watches for ${name}`)),
    name,
  );

/** The milliseconds from letting go of the mouse button, which `gesture` ends with, until `answer` is drawn. */
export async function answerTime(page: Page, gesture: () => Promise<void>, answer: Sight): Promise<number> {
  await page.evaluate((answer) => {
    window.sightings.answer = window.painted(answer).then((time) => time - window.released);
  }, answer);
  await gesture();
  const time = await sighted(page, "answer");
  if (!(time > 0)) throw new Error(`${answer.selector} was there before the gesture`);
  return time;
}
