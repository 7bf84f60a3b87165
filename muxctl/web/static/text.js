// A pane's lines as they have been read so far, which wrap and scroll as any text does.

import { button, element } from "./dom.js";
import { nodesOf } from "./runs.js";

/**
 * @typedef {import("./runs.js").Run} Run
 * @typedef {{pane: import("./summary.js").Pane, epoch: string, first: number, top: number,
 *   has_older: boolean, cursor: [line: number, characters: number] | null, prompt: string | null,
 *   lines: Run[][]}} Lines
 */

// While the reader stays at the end, older lines are dropped past this. Scrolling up reloads them.
const MOST_LINES = 2000;
const NEAR_PIXELS = 40;
// A border across the pane would fill several lines of a phone, so it is cut instead.
const RULE = /^\s*\S?([\u2500-\u259f=_-])\1{29,}\S?$/;

/** `first` is the number of its first line. */
export class Text {
  lines = element("div", { role: "log", "aria-label": "Output" });
  older = button("Earlier lines", () => this.onOlder(), { hidden: "" });
  element = element("div", { class: "text scrolls", tabindex: "0" }, this.older, this.lines);
  /** @type {() => void} */
  onOlder = () => {};
  epoch = "";
  first = 0;
  /** @type {number | null} The first line that can still change. */
  top = null;
  isAtEnd = true;
  mostLines = MOST_LINES;
  /** @type {WeakMap<Element, string>} */
  #drawn = new WeakMap();

  constructor() {
    const box = this.element;
    let before = 0;
    box.addEventListener("scroll", () => {
      const isNear = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PIXELS;
      // A keyboard that opens makes the end move away, though the reader has not left it.
      this.isAtEnd = isNear || (this.isAtEnd && box.scrollTop >= before);
      before = box.scrollTop;
      if (!this.isAtEnd && box.scrollTop < box.clientHeight && !this.older.hidden) this.onOlder();
    });
    new ResizeObserver(() => this.isAtEnd && this.goToEnd()).observe(box);
  }

  goToEnd() {
    this.isAtEnd = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  /**
   * Whether these go on from the lines that are here.
   * @param {Lines} answer
   */
  joins({ epoch, first }) {
    return epoch === this.epoch && first >= this.first && first <= (this.top ?? -1);
  }

  /** @param {Lines} answer */
  update(answer) {
    const { children } = this.lines;
    if (!this.joins(answer)) {
      this.lines.replaceChildren();
      this.epoch = answer.epoch;
      this.first = answer.first;
      this.older.hidden = !answer.has_older;
    }
    const start = answer.first - this.first;
    for (const [at, whole] of answer.lines.entries()) {
      const hasCursor = answer.cursor?.[0] === answer.first + at;
      const runs = hasCursor ? withCursor(whole, answer.cursor?.[1] ?? 0) : whole;
      const old = children[start + at];
      if (!old) this.lines.append(this.#line(runs));
      else if (this.#drawn.get(old) !== JSON.stringify(runs)) old.replaceWith(this.#line(runs));
    }
    while (children.length > start + answer.lines.length) this.lines.lastChild?.remove();
    this.top = answer.top;
    if (!this.isAtEnd) return;
    for (; children.length > this.mostLines && this.first < answer.top; this.first++) {
      this.lines.firstChild?.remove();
      this.older.hidden = false;
    }
    this.goToEnd();
  }

  /**
   * The text in view stays where it is.
   * @param {Lines} answer
   */
  prepend({ epoch, first, lines, has_older }) {
    const joins = epoch === this.epoch && first + lines.length === this.first;
    const fromEnd = this.element.scrollHeight - this.element.scrollTop;
    this.older.hidden = !(joins && has_older);
    if (joins) {
      this.lines.ariaLive = "off";
      this.lines.prepend(...lines.map((runs) => this.#line(runs)));
      this.first = first;
      requestAnimationFrame(() => this.lines.removeAttribute("aria-live"));
    }
    this.element.scrollTop = this.element.scrollHeight - fromEnd;
  }

  /** @param {Run[]} runs */
  #line(runs) {
    const line = element("div", {}, runs.length ? nodesOf(runs) : element("br"));
    if (RULE.test(line.textContent)) line.className = "rule";
    this.#drawn.set(line, JSON.stringify(runs));
    return line;
  }
}

/**
 * The character at the cursor is inverted, as a terminal would show it.
 * @param {Run[]} runs
 * @param {number} count how many characters are before it
 * @returns {Run[]}
 */
function withCursor(runs, count) {
  let left = count;
  for (const [at, [text, style]] of runs.entries()) {
    const characters = [...text];
    if (left < characters.length) {
      /** @type {(start: number, end?: number) => string} */
      const part = (start, end) => characters.slice(start, end).join("");
      const marked = { ...style, inverse: style.inverse ? undefined : /** @type {true} */ (true) };
      return runs.toSpliced(
        at,
        1,
        [part(0, left), style],
        [part(left, left + 1), marked],
        [part(left + 1), style],
      );
    }
    left -= characters.length;
  }
  return [...runs, [" ".repeat(left), {}], [" ", { inverse: true }]];
}
