/**
 * Runs `work` at once when asked, and then no sooner than `restMilliseconds` after it has ended. Requests
 * in between come to one more run, so the last is never lost, and slow work is never piled up.
 */
export function throttle(work: () => Promise<unknown>, restMilliseconds: number): () => void {
  let busy = false;
  let wanted = false;
  async function run() {
    busy = true;
    while (wanted) {
      wanted = false;
      await work();
      await new Promise((resolve) => setTimeout(resolve, restMilliseconds));
    }
    busy = false;
  }
  return () => {
    wanted = true;
    if (!busy) void run();
  };
}
