/** Steering by the arrow keys, or by W, A, S and D. */

/** By position on the keyboard, whatever its layout. @type {Record<string, [number, number]>} */
const HEADINGS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  KeyA: [-1, 0],
  KeyD: [1, 0],
  KeyW: [0, -1],
  KeyS: [0, 1],
};

/** Whether a key belongs to the browser, and not to the game. @param {KeyboardEvent} event */
export function isShortcut(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

/**
 * Calls `steer` when a key goes down or up, with -1, 0 or 1 for rightward and for downward.
 * @param {(dx: number, dy: number) => unknown} steer @param {AbortSignal} signal
 * @param {() => unknown} [allowed] While it is false, the keys scroll the page as ever.
 */
export function steerByKeys(steer, signal, allowed = () => true) {
  /** The newest first, which wins over its opposite. @type {string[]} */
  let down = [];
  /** @param {string[]} keys */
  function hold(keys) {
    if (keys.length === down.length) return;
    down = keys;
    const [dx, dy] = [0, 1].map((axis) => down.map((key) => HEADINGS[key][axis]).find(Boolean) ?? 0);
    steer(dx, dy);
  }
  /** @param {KeyboardEvent} event */
  function pressed(event) {
    if (!(event.code in HEADINGS) || isShortcut(event) || !allowed()) return;
    event.preventDefault();
    if (!down.includes(event.code)) hold([event.code, ...down]);
  }
  addEventListener("keydown", pressed, { signal });
  addEventListener("keyup", ({ code }) => hold(down.filter((key) => key !== code)), { signal, capture: true });
  // The release of a key goes to whichever window has the focus by then.
  addEventListener("blur", () => hold([]), { signal });
}
