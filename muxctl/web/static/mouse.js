// Reports the mouse and a finger as a terminal does. With Shift, the mouse is the browser's own.

const ALT = 8;
const CONTROL = 16;
const MOTION = 32;
const NO_BUTTON = 3;
const WHEEL_UP = 64;
const WHEEL_DOWN = 65;
// The modes in which a drag is reported, and every move.
const DRAGS = 1002;
const MOVES = 1003;
// muxd and most programs scroll so many rows for a notch of the wheel.
const ROWS_A_NOTCH = 3;
const MOST_NOTCHES = 10;
// A finger that has moved further than this is scrolling.
const TAP_PIXELS = 10;

/**
 * @param {import("./grid.js").Grid} grid
 * @param {(text: string, isKey: boolean) => void} type
 * @param {() => void} focus gives the terminal the keyboard
 */
export function followMouse(grid, type, focus) {
  const screen = grid.element;
  let held = NO_BUTTON;
  let lastCell = "";
  let unscrolled = 0;
  /** @type {{startY: number, y: number, hasScrolled: boolean} | null} */
  let finger = null;

  /** @type {(button: number, event: MouseEvent, final?: string) => void} */
  const report = (button, event, final = "M") => {
    const cell = grid.cellAt(event.clientX, event.clientY).join(";");
    const code = button | (event.altKey ? ALT : 0) | (event.ctrlKey ? CONTROL : 0);
    if (!(button & MOTION) || cell !== lastCell) type(`\x1b[<${code};${cell}${final}`, false);
    lastCell = cell;
  };
  /** @type {(pixels: number, event: MouseEvent) => void} */
  const scroll = (pixels, event) => {
    unscrolled += pixels / (grid.cell.height * ROWS_A_NOTCH);
    const notches = Math.trunc(unscrolled);
    unscrolled -= notches;
    for (let count = Math.min(Math.abs(notches), MOST_NOTCHES); count > 0; count--) {
      report(notches < 0 ? WHEEL_UP : WHEEL_DOWN, event);
    }
  };
  /** @param {MouseEvent} event */
  const isReported = (event) => grid.facts.mouse !== 0 && !event.shiftKey;
  /** @param {MouseEvent} event */
  const isClickReported = (event) =>
    isReported(event) && !(event.target instanceof Element && event.target.closest("a"));

  screen.addEventListener("pointerdown", (event) => {
    const y = event.clientY;
    finger = event.pointerType === "touch" ? { startY: y, y, hasScrolled: false } : null;
    if (!finger && isClickReported(event)) screen.setPointerCapture(event.pointerId);
  });
  // A tap brings these two as well.
  screen.addEventListener("mousedown", (event) => {
    if (isClickReported(event) && event.button < NO_BUTTON) {
      event.preventDefault();
      focus();
      held = event.button;
      report(held, event);
    } else if (event.shiftKey && event.button === 0 && !grid.selectedText()) {
      // Otherwise Shift would extend a selection from the top of the page.
      const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
      if (caret) getSelection()?.collapse(caret.offsetNode, caret.offset);
    }
  });
  screen.addEventListener("mouseup", (event) => {
    if (held !== NO_BUTTON) report(held, event, "m");
    else if (!grid.selectedText()) focus();
    held = NO_BUTTON;
  });
  screen.addEventListener("pointermove", (event) => {
    if (finger && event.pointerType === "touch") {
      finger.hasScrolled ||= Math.abs(event.clientY - finger.startY) > TAP_PIXELS;
      if (finger.hasScrolled && event.isPrimary && isReported(event)) {
        scroll(finger.y - event.clientY, event);
        finger.y = event.clientY;
      }
    } else if (grid.facts.mouse >= (held === NO_BUTTON ? MOVES : DRAGS) && !event.shiftKey) {
      report(held | MOTION, event);
    }
  });
  screen.addEventListener("wheel", (event) => {
    if (!isReported(event) || event.ctrlKey) return;
    event.preventDefault();
    scroll(event.deltaY * (event.deltaMode ? grid.cell.height : 1), event);
  });
  screen.addEventListener("contextmenu", (event) => {
    if (!finger && isClickReported(event)) event.preventDefault();
  });
}
