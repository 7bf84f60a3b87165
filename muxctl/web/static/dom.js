// Builds elements. Strings become text and never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false)[]} children those that are false are left out
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false));
  return made;
}

/**
 * A button that leaves the focus where it is, so that a phone's keyboard stays open.
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(text, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("mousedown", (event) => event.preventDefault());
  made.addEventListener("click", action);
  return made;
}

/**
 * Changes a text only if it differs, since a screen reader announces each change.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * The bar at the top of a view. Its heading takes the focus when the view opens.
 * @param {HTMLElement} heading
 * @param {(Node | false)[]} actions
 */
export function header(heading, ...actions) {
  const back = element("a", { href: "#", class: "button", "aria-label": "All panes" }, "‹");
  return element("header", {}, back, heading, ...actions);
}

/** @param {string} text */
export const heading = (text) => element("h1", { tabindex: "-1" }, text);

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
