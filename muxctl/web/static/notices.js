// What the page itself has to say, over whichever view is open.

import { button, setText } from "./dom.js";

const SHOWN_MILLISECONDS = 6000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
let timer = 0;

/**
 * For a few seconds. One that has an action stays until it is answered.
 * @param {string} text
 * @param {{label: string, run: () => void}} [action]
 */
export function notice(text, action) {
  const shown = byId("notice");
  const clear = () => shown.replaceChildren();
  clearTimeout(timer);
  shown.replaceChildren(text);
  if (action) {
    const run = () => {
      clear();
      action.run();
    };
    shown.append(button(action.label, run), button("Close", clear));
  } else {
    timer = setTimeout(clear, SHOWN_MILLISECONDS);
    shown.append(button("Close", clear));
  }
}

/**
 * It stays until an empty text replaces it.
 * @param {string} text
 */
export const linkTrouble = (text) => setText(byId("link"), text);

/**
 * Only for a screen reader.
 * @param {string} text
 */
export const announce = (text) => setText(byId("announcement"), text);

/**
 * A browser may allow a copy only straight after a click or a key. Then this asks for a click.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyWithEvent(text)) {
      notice("There is text to copy.", { label: "Copy", run: () => copyWithEvent(text) });
    }
  }
}

/**
 * The only way on a page without HTTPS, as behind a VPN.
 * @param {string} text
 */
function copyWithEvent(text) {
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", fill);
  const hasCopied = document.execCommand("copy");
  removeEventListener("copy", fill);
  return hasCopied;
}
