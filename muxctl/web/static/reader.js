// One pane as text that wraps to the page, with its history. Its program sees no change.

import { button, element, header, heading, setText } from "./dom.js";
import { notice } from "./notices.js";
import { Reply } from "./reply.js";
import { nodesOf } from "./runs.js";
import { stateOf, terminalAddress } from "./summary.js";

/**
 * @typedef {import("./runs.js").Run} Run
 * @typedef {{pane: import("./summary.js").Pane, epoch: string, first: number, top: number,
 *   has_older: boolean, lines: Run[][]}} Lines
 */

const ASK_MILLISECONDS = 50;
// While the reader stays at the end, older lines are dropped past this. Scrolling up reloads them.
const MOST_LINES = 2000;
const NEAR_PIXELS = 40;
// A border across the pane would fill several lines of a phone, so it is cut instead.
const RULE = /^\s*\S?([\u2500-\u259f=_-])\1{29,}\S?$/;

/** The lines that have been read, as elements. `first` is the number of the first of them. */
class Text {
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
    for (const [at, runs] of answer.lines.entries()) {
      const old = children[start + at];
      if (!old) this.lines.append(this.#line(runs));
      else if (this.#drawn.get(old) !== JSON.stringify(runs)) old.replaceWith(this.#line(runs));
    }
    while (children.length > start + answer.lines.length) this.lines.lastChild?.remove();
    this.top = answer.top;
    if (!this.isAtEnd) return;
    for (; children.length > MOST_LINES && this.first < answer.top; this.first++) {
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
 * @param {import("./main.js").ViewContext} context
 * @param {string} target
 */
export async function showPane({ view, channel, answers, signal, rights }, target) {
  const title = heading(target);
  const text = new Text();
  const state = element("span");
  const message = element("span", { class: "message" });
  const seen = button("Mark as seen", () => {
    channel.request("state", { target, state: "idle" }).catch((error) => notice(error.message));
  });
  const status = element("p", { class: "status" }, state, " ", message, seen);
  seen.hidden = true;
  const terminal = element("a", { class: "button", "aria-label": "Terminal" }, ">_");
  const wrap = button("Wrap", () => {
    wrap.ariaPressed = `${!text.element.classList.toggle("unwrapped")}`;
  });
  wrap.ariaPressed = "true";
  const newer = button("Newer output ↓", () => text.goToEnd(), { class: "newer", hidden: "" });
  view.replaceChildren(header(title, wrap, terminal), text.element, newer, status);

  /**
   * @param {object} args
   * @returns {Promise<Lines>}
   */
  const read = async (args) =>
    JSON.parse((await channel.request("lines", { target, ...args })).text);
  let isLoading = false;
  text.onOlder = async () => {
    if (isLoading) return;
    isLoading = true;
    const before = text.first;
    const answer = await read({ before }).catch(() => null);
    if (answer && before === text.first) text.prepend(answer);
    isLoading = false;
  };

  /** @type {Lines | null} Those that would replace what the reader has scrolled up to. */
  let postponed = null;
  text.element.addEventListener("scroll", () => postponed && text.isAtEnd && draw(postponed));
  /** @type {Reply | null} */
  let reply = null;
  /** @param {Lines} answer */
  const draw = (answer) => {
    const { pane } = answer;
    postponed = text.isAtEnd || text.joins(answer) ? null : answer;
    newer.hidden = !postponed;
    if (!postponed) text.update(answer);
    setText(title, `${pane.target} ${pane.name}`);
    document.title = `${pane.target} · muxd`;
    terminal.href = terminalAddress(pane.session);
    status.dataset.state = pane.program_state;
    state.replaceChildren(stateOf(pane));
    setText(message, pane.program_message);
    seen.hidden = !(rights.includes("manage") && ["done", "error"].includes(pane.program_state));
    if (!reply && rights.includes("type")) {
      reply = new Reply(pane, answers, async () => draw(await read({ start: text.top })));
      view.append(reply.element);
    }
    if (reply) reply.isFullScreen = answer.epoch === "alternate";
    reply?.update(pane);
    return pane;
  };

  // A full-screen program's rows have no numbers in the history.
  const args = () => ({ target, start: text.epoch === "alternate" ? null : text.top });
  try {
    const how = { signal, milliseconds: ASK_MILLISECONDS };
    for await (const answer of channel.follow("lines", args, how)) draw(answer);
  } catch (error) {
    // The last lines stay, and so does whatever is in the box.
    const { code, message: cause } = /** @type {import("./access.js").Failure} */ (error);
    const hasClosed = ["not_found", "refused"].includes(code);
    status.dataset.state = "error";
    status.replaceChildren(hasClosed ? "This pane has closed." : cause);
  }
}
