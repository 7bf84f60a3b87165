// One pane as text that wraps to the page, with its history. Its program sees no change.

import { button, element, header, heading, pause, setText } from "./dom.js";
import { notice } from "./notices.js";
import { Reply } from "./reply.js";
import { stateOf, terminalAddress } from "./summary.js";
import { Text } from "./text.js";

/**
 * @typedef {import("./text.js").Lines} Lines
 * @typedef {import("./main.js").ViewContext} ViewContext
 */

const ASK_MILLISECONDS = 50;
// As many as a browser lays out in a few seconds.
const MOST_LINES_OF_ALL = 50_000;
// The server takes 50 requests a second.
const LOAD_MILLISECONDS = 30;

/** @type {(context: ViewContext, target: string) => Promise<void>} */
export const showPane = (context, target) => new Reader(context, target).run();

class Reader {
  #text = new Text();
  #title = heading("");
  #terminal = element("a", { class: "button", "aria-label": "Terminal" }, ">_");
  #state = element("span");
  #message = element("span", { class: "message" });
  #seen = button("Mark as seen", () => this.#markAsSeen(), { hidden: "" });
  #status = element(
    "p",
    { class: "status", role: "status" },
    this.#state,
    this.#message,
    this.#seen,
  );
  #all = button("Load all", () => this.#loadAll());
  #moves = element("p", { class: "moves", hidden: "" }, this.#all);
  /** @type {Reply | null} */
  #reply = null;
  /** @type {Lines | null} Those that would replace what the reader has scrolled up to. */
  #postponed = null;
  /** @type {Promise<boolean> | null} */
  #loading = null;
  #context;
  #target;

  /**
   * @param {ViewContext} context
   * @param {string} target
   */
  constructor(context, target) {
    this.#context = context;
    this.#target = target;
  }

  async run() {
    const { channel, signal } = this.#context;
    const text = this.#text;
    this.#layOut();
    // A full-screen program's rows have no numbers in the history.
    const args = () => ({
      target: this.#target,
      start: text.epoch === "alternate" ? null : text.top,
    });
    try {
      const how = { signal, milliseconds: ASK_MILLISECONDS };
      for await (const answer of channel.follow("lines", args, how)) this.#draw(answer);
    } catch (error) {
      // The last lines stay, and so does whatever is in the box.
      const { code, message } = /** @type {import("./access.js").Failure} */ (error);
      const hasClosed = ["not_found", "refused"].includes(code);
      this.#status.dataset.state = "error";
      this.#status.replaceChildren(hasClosed ? "This pane has closed." : message);
      this.#reply?.end();
    }
  }

  #layOut() {
    const { view, signal } = this.#context;
    const text = this.#text;
    const wrap = button("Wrap", () => {
      wrap.ariaPressed = `${!text.element.classList.toggle("unwrapped")}`;
    });
    wrap.ariaPressed = "true";
    setText(this.#title, this.#target);
    this.#moves.append(button("To the end ↓", () => text.goToEnd()));
    view.replaceChildren(
      header(this.#title, wrap, this.#terminal),
      text.element,
      this.#moves,
      this.#status,
    );
    text.onOlder = () => this.#loadOlder();
    text.element.addEventListener("scroll", () => {
      this.#moves.hidden = text.isAtEnd;
      this.#all.hidden = text.older.hidden;
      if (this.#postponed && text.isAtEnd) this.#draw(this.#postponed);
    });
    // The browser's own search opens too, and finds the lines as they arrive.
    /** @param {KeyboardEvent} event */
    const search = (event) =>
      event.key === "f" && (event.ctrlKey || event.metaKey) && this.#loadAll();
    addEventListener("keydown", search, { signal });
    signal.addEventListener("abort", () => this.#reply?.keepDraft());
  }

  /**
   * @param {object} args
   * @returns {Promise<Lines>}
   */
  async #read(args) {
    const { text } = await this.#context.channel.request("lines", {
      target: this.#target,
      ...args,
    });
    return JSON.parse(text);
  }

  /** Gives whether more have come. */
  #loadOlder() {
    const before = this.#text.first;
    this.#loading ??= this.#read({ before })
      .then((answer) => before === this.#text.first && this.#text.prepend(answer))
      .catch(() => {})
      .then(() => {
        this.#loading = null;
        this.#all.hidden = this.#text.older.hidden;
        return this.#text.first < before;
      });
    return this.#loading;
  }

  async #loadAll() {
    const text = this.#text;
    text.mostLines = MOST_LINES_OF_ALL;
    while (!text.older.hidden && text.lines.childElementCount < MOST_LINES_OF_ALL) {
      const [hasGrown] = await Promise.all([this.#loadOlder(), pause(LOAD_MILLISECONDS)]);
      if (!hasGrown || this.#context.signal.aborted) return;
    }
  }

  #markAsSeen() {
    const args = { target: this.#target, state: "idle" };
    this.#context.channel.request("state", args).catch((error) => notice(error.message));
  }

  /** @param {Lines} answer */
  #draw(answer) {
    const { view, rights, answers, signal } = this.#context;
    const [pane, text] = [{ ...answer.pane, prompt: answer.prompt }, this.#text];
    if (!this.#reply && rights.includes("type")) {
      const look = async () => {
        const fresh = await this.#read({ start: text.top });
        if (!signal.aborted) this.#draw(fresh);
        return fresh;
      };
      this.#reply = new Reply(pane, answers, look);
      this.#reply.onSend = () => text.goToEnd();
      view.append(this.#reply.element);
    }
    if (this.#reply) this.#reply.isFullScreen = answer.epoch === "alternate";
    this.#reply?.update(pane);
    setText(this.#title, `${pane.target} ${pane.name}`);
    document.title = `${pane.target} · muxd`;
    this.#terminal.href = terminalAddress(pane.session);
    this.#status.dataset.state = pane.program_state;
    const state = stateOf(pane);
    if (this.#state.textContent !== state.textContent) this.#state.replaceChildren(state);
    setText(this.#message, pane.program_message);
    this.#seen.hidden = !(
      rights.includes("manage") && ["done", "error"].includes(pane.program_state)
    );
    this.#postponed = text.isAtEnd || text.joins(answer) ? null : answer;
    if (!this.#postponed) text.update(answer);
  }
}
