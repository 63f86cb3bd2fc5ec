// The second click of a double click often lands on another control: the next row's Undo, or Resume where
// Pause was. No control can tell that by itself, so the place of the first click is covered for a while.

/** Longer than the slowest double click that a desktop can be set to. */
export const restMilliseconds = 1000;

let lastClick: { x: number; y: number } | undefined;
addEventListener("pointerup", ({ x, y }) => (lastClick = { x, y }), { capture: true });
addEventListener("keydown", () => (lastClick = undefined), { capture: true });

function swallow(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}

/** Takes the clicks at the place of the last one, until `work` has ended and the user has had time to look. */
export function shieldLastClick(work?: Promise<unknown>) {
  if (!lastClick) return;
  const shield = document.createElement("div");
  shield.className = "click-shield";
  Object.assign(shield.style, { left: `${lastClick.x}px`, top: `${lastClick.y}px` });
  for (const type of ["pointerdown", "mousedown", "click"]) shield.addEventListener(type, swallow);
  document.body.append(shield);
  void Promise.allSettled([work]).then(() => setTimeout(() => shield.remove(), restMilliseconds));
}
