/** Clocks, and work that repeats until a page is taken down. */

/** 75 is "1:15". @param {number} seconds */
export function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** Whole seconds until a moment on the room's clock. @param {{now: number}} room @param {number} deadline */
export function secondsUntil(room, deadline) {
  return Math.max(0, Math.ceil(deadline - room.now));
}

/** @param {number} seconds @param {() => unknown} work @param {AbortSignal} signal */
export function every(seconds, work, signal) {
  if (signal.aborted) return;
  const timer = setInterval(work, seconds * 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @param {(now: number) => unknown} draw Gets the frame's time in seconds. @param {AbortSignal} signal */
export function everyFrame(draw, signal) {
  requestAnimationFrame((milliseconds) => {
    if (signal.aborted) return;
    everyFrame(draw, signal);
    draw(milliseconds / 1000);
  });
}
