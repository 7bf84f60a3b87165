// The text box and the keys under a pane that is being read.

import { button, element, setText } from "./dom.js";
import { KeyBar } from "./keybar.js";
import { notice } from "./notices.js";

/**
 * @typedef {import("./summary.js").Pane} Pane
 * @typedef {import("./answers.js").Answer} Answer
 */

// A question that has shown for less than this has not been read.
const READING_MILLISECONDS = 400;
// Keys that come within this time of an arrow or the like go with it.
const FOLLOWING_MILLISECONDS = 1500;
// As UTF-8 in JSON, it has to fit in one message.
const MAX_TEXT = 40_000;
const BOX = { autocapitalize: "none", enterkeyhint: "send" };

export class Reply {
  #text = element("textarea", { ...BOX, rows: "1", "aria-label": "Text to send" });
  #password = element("input", { ...BOX, type: "password", "aria-label": "Password to send" });
  #keys = new KeyBar((name) => this.#press(name));
  #held = element("div", { class: "held", role: "alert" });
  #waiting = element("p", { class: "waiting", role: "status" });
  element = element("footer");
  isFullScreen = false;

  /** @type {Pane} */
  #pane;
  /** @type {Pane} The pane before its question last changed. */
  #earlier;
  #changedAt = 0;
  /** @type {Pane | null} The pane as it was when the text in the box was begun. */
  #begunAt = null;
  #followsUntil = 0;
  #answers;
  #look;

  /**
   * @param {Pane} pane
   * @param {import("./answers.js").Answers} answers
   * @param {() => Promise<Pane>} look reads the pane afresh
   */
  constructor(pane, answers, look) {
    this.#pane = pane;
    this.#earlier = pane;
    this.#answers = answers;
    this.#look = look;
    answers.onChange = () => setText(this.#waiting, answers.areWaiting ? "Sending…" : "");
    this.#keys.onControl = () => this.#box.focus();
    this.#password.autocomplete = "off";
    for (const box of /** @type {HTMLElement[]} */ ([this.#text, this.#password])) {
      box.addEventListener("input", () => this.#edited());
      box.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        this.#send(true);
      });
    }
    const type = button("Type", () => this.#send(false), { title: "Type it, without Enter" });
    const send = button("Send", () => this.#send(true), { class: "main" });
    const line = element("div", { class: "line" }, this.#text, this.#password, type, send);
    this.element.append(this.#held, this.#waiting, this.#keys.element, line);
    this.update(pane);
  }

  get #box() {
    return this.#password.hidden ? this.#text : this.#password;
  }

  /** @param {Pane} pane */
  update(pane) {
    if (pane.question !== this.#pane.question) {
      this.#earlier = this.#pane;
      this.#changedAt = performance.now();
    }
    this.#pane = pane;
    this.element.hidden = pane.has_ended && !this.#box.value;
    this.#chooseBox();
  }

  /** A box that has text stays, or a password would be shown, or a draft be lost. */
  #chooseBox(isSecret = this.#pane.wants_password) {
    if (this.#box.value) return;
    const hadFocus = document.activeElement === this.#box;
    this.#password.hidden = !isSecret;
    this.#text.hidden = isSecret;
    if (hadFocus) this.#box.focus();
  }

  #edited() {
    const box = this.#box;
    const characters = [...box.value];
    if (this.#keys.holdsControl && characters.length > this.#length) {
      const last = characters.pop() ?? "";
      this.#fill(characters.join(""));
      this.#press(this.#keys.withControl(last === " " ? "Space" : last));
    } else {
      this.#begunAt = box.value ? (this.#begunAt ?? this.#seen()) : null;
      this.#length = characters.length;
    }
    this.#fit();
  }

  #length = 0;

  /** @param {string} text */
  #fill(text) {
    this.#box.value = text;
    this.#length = [...text].length;
    if (!text) this.#begunAt = null;
    this.#fit();
  }

  #fit() {
    this.#text.style.height = "";
    if (this.#text.value) this.#text.style.height = `${this.#text.scrollHeight + 2}px`;
  }

  /** The pane as the user has seen it. That matters only if it has asked something, or does now. */
  #seen() {
    const isUnread = performance.now() < this.#changedAt + READING_MILLISECONDS;
    const seen = this.#begunAt ?? (isUnread && !this.#follows ? this.#earlier : this.#pane);
    const asks = [seen, this.#pane].some((pane) => pane.program_state === "blocked");
    return asks ? seen : { ...this.#pane, pid: seen.pid };
  }

  get #follows() {
    return performance.now() < this.#followsUntil;
  }

  /** @param {boolean} enter */
  #send(enter) {
    const text = this.#box.value;
    if (text.length > MAX_TEXT) {
      notice(`That is over ${MAX_TEXT.toLocaleString()} characters: send it in parts.`);
    } else if (text || enter) {
      // An agent or a shell needs a paste, to tell the text from the Enter. But a single key, and
      // what is typed at an editor, are commands.
      const isKeys = this.isFullScreen || text.length < 2 || this.#box === this.#password;
      const args = {
        text: text.replaceAll("\n", "\r"),
        enter,
        paste: text.includes("\n") || !isKeys,
      };
      this.#add("send", args, text, enter);
      this.#fill("");
      this.#chooseBox();
    }
  }

  /**
   * What is in the box is typed first, as for Tab, unless the key is one that cancels.
   * @param {string} name
   */
  #press(name) {
    if (name === "Enter") {
      this.#send(true);
      return;
    }
    if (name !== "C-c" && name !== "Escape") this.#send(false);
    this.#add("keys", { keys: [name] }, "", false);
  }

  /**
   * @param {string} command
   * @param {object} args
   * @param {string} text
   * @param {boolean} isFinal whether it may well lead to another question
   */
  #add(command, args, text, isFinal) {
    const isSecret = this.#box === this.#password;
    /** @type {Answer["failed"]} */
    const failed = (why, unsent) => this.#holdBack(why, unsent, isSecret);
    const [pane, follows] = [this.#seen(), this.#follows];
    this.#held.replaceChildren();
    this.#answers.add({ command, args, text, pane, follows, failed });
    this.#followsUntil =
      isFinal || text.length === 1 ? 0 : performance.now() + FOLLOWING_MILLISECONDS;
  }

  /**
   * The text goes back in the box, and the user is shown what the pane asks now.
   * @param {import("./access.js").Failure} why
   * @param {Answer[]} unsent
   * @param {boolean} isSecret
   */
  async #holdBack(why, unsent, isSecret) {
    this.#followsUntil = 0;
    const text = unsent.map((each) => each.text).join("");
    if (text) {
      this.#chooseBox(isSecret);
      const mayShow = !isSecret || this.#box === this.#password;
      this.#fill((mayShow ? text : "") + this.#box.value);
    }
    const now = await this.#look().catch(() => null);
    if (!this.element.isConnected) {
      const back = () => location.assign(`#pane=${this.#pane.id.slice(1)}`);
      const what = text && !isSecret ? `“${text}”` : "Your answer";
      notice(`${what} was not sent to ${this.#pane.target}.`, { label: "Look", run: back });
    } else if (why.code !== "refused" || !now || now.has_ended) {
      this.element.hidden = false;
      this.#held.replaceChildren(element("p", {}, `Not sent: ${why.message}`));
    } else {
      this.#ask(now, unsent, text);
    }
  }

  /**
   * @param {Pane} now
   * @param {Answer[]} unsent
   * @param {string} text theirs, which is in the box again
   */
  #ask(now, unsent, text) {
    this.#begunAt = this.#box.value ? now : null;
    const dismiss = () => this.#held.replaceChildren();
    const anyway = () => {
      dismiss();
      if (text && !this.#box.value.startsWith(text)) {
        this.#send(true); // it has been edited since
        return;
      }
      this.#fill(this.#box.value.slice(text.length));
      for (const [at, answer] of unsent.entries()) {
        this.#answers.add({ ...answer, pane: now, follows: at > 0 && answer.follows });
      }
    };
    const asks = now.program_state === "blocked" && now.program_message;
    this.#held.replaceChildren(
      element("p", {}, "Not sent: the question has changed since you saw it."),
      element("p", { class: "message" }, asks ? `It now asks: ${asks}` : "Read the pane above."),
      button("Send anyway", anyway),
      button("Don’t send", dismiss),
    );
  }
}
