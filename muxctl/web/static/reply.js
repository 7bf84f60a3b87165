// The text box and the keys under a pane that is being read.

import { button, element, setText } from "./dom.js";
import { KeyBar } from "./keybar.js";
import { notice } from "./notices.js";
import { askingOf, Sight, sameQuestion } from "./sight.js";

/**
 * @typedef {import("./sight.js").Seen} Seen
 * @typedef {import("./answers.js").Answer} Answer
 */

// As UTF-8 in JSON, it has to fit in one message.
const MAX_TEXT = 40_000;
const BOX = { autocapitalize: "none", enterkeyhint: "send" };
const CANCELLING_KEYS = ["C-c", "Escape"];

/** @type {Map<string, {text: string, begunAt: Seen | null}>} By the ids of panes out of view. */
const drafts = new Map();

export class Reply {
  #text = element("textarea", { ...BOX, rows: "1", "aria-label": "Text to send" });
  #password = element("input", { ...BOX, type: "password", "aria-label": "Password to send" });
  #keys = new KeyBar((name) => this.#press(name));
  #held = element("div", { class: "held", role: "alert" });
  #waiting = element("p", { class: "waiting", role: "status" });
  element = element("footer");
  isFullScreen = false;
  /** @type {() => void} */
  onSend = () => {};

  // The length of the text before its last change.
  #length = 0;
  #sight;
  #answers;
  #look;

  /**
   * @param {Seen} pane
   * @param {import("./answers.js").Answers} answers
   * @param {() => Promise<unknown>} look reads the pane afresh
   */
  constructor(pane, answers, look) {
    this.#sight = new Sight(pane);
    this.#answers = answers;
    this.#look = look;
    answers.onChange = () => setText(this.#waiting, answers.areWaiting ? "Sending…" : "");
    this.#keys.onControl = () => this.#box.focus();
    this.#password.autocomplete = "off";
    this.#password.hidden = true;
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
    this.#fill(drafts.get(pane.id)?.text ?? "");
    this.#sight.begunAt = drafts.get(pane.id)?.begunAt ?? null;
    drafts.delete(pane.id);
  }

  get #box() {
    return this.#password.hidden ? this.#text : this.#password;
  }

  /** @param {Seen} pane */
  update(pane) {
    this.#sight.update(pane);
    if (this.#password.value && !pane.wants_password) {
      this.#fill(""); // anything else that read it would show it
      this.#say("The password prompt has gone, so what you typed for it was dropped.");
    }
    this.element.hidden = pane.has_ended && !this.#box.value;
    this.#chooseBox();
  }

  /** The pane has closed. */
  end() {
    this.element.hidden = !this.#text.value;
  }

  keepDraft() {
    const { now, begunAt } = this.#sight;
    if (this.#text.value) drafts.set(now.id, { text: this.#text.value, begunAt });
  }

  /** A box that has text stays. */
  #chooseBox(isSecret = this.#sight.now.wants_password) {
    if (this.#box.value) return;
    const hadFocus = document.activeElement === this.#box;
    this.#password.hidden = !isSecret;
    this.#text.hidden = isSecret;
    if (hadFocus) this.#box.focus();
  }

  #edited() {
    const { value, selectionStart } = this.#box;
    if (this.#keys.holdsControl && value.length > this.#length) {
      const before = [...value.slice(0, selectionStart ?? value.length)];
      const letter = before.pop() ?? "";
      this.#fill(before.join("") + value.slice(selectionStart ?? value.length));
      this.#press(this.#keys.withControl(letter === " " ? "Space" : letter.toLowerCase()));
    } else {
      this.#sight.begunAt = value ? this.#sight.seen : null;
      this.#fit();
    }
  }

  /** @param {string} text */
  #fill(text) {
    this.#box.value = text;
    if (!text) this.#sight.begunAt = null;
    this.#fit();
  }

  #fit() {
    const { value, style } = this.#text;
    this.#length = this.#box.value.length;
    style.height = "";
    if (value && this.#text.isConnected) style.height = `${this.#text.scrollHeight + 2}px`;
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
      const paste = text.includes("\n") || !isKeys;
      const conditions = this.#sight.guardsFor("text", enter || text.length === 1);
      this.#add("send", { text: text.replaceAll("\n", "\r"), enter, paste }, text, conditions);
      this.#fill("");
      this.#chooseBox();
    }
  }

  /**
   * What is in the box is typed first, as for Tab, unless the key is one that takes something back.
   * @param {string} name
   */
  #press(name) {
    if (name === "Enter") {
      this.#send(true);
      return;
    }
    const cancels = CANCELLING_KEYS.includes(name);
    if (!cancels && name !== "Backspace") this.#send(false);
    this.#add(
      "keys",
      { keys: [name] },
      "",
      this.#sight.guardsFor(cancels ? "cancel" : "key", cancels),
    );
  }

  /**
   * @param {string} command
   * @param {object} args
   * @param {string} text
   * @param {{guards: object, lateGuards: object}} conditions
   */
  #add(command, args, text, conditions) {
    const isSecret = this.#box === this.#password && text !== "";
    /** @type {Answer["failed"]} */
    const failed = (why, unsent) => this.#holdBack(why, unsent);
    const kept = isSecret ? "" : text;
    this.#held.replaceChildren();
    this.#answers.add({
      target: this.#sight.now.id,
      command,
      args,
      text: kept,
      isSecret,
      ...conditions,
      failed,
    });
    this.onSend();
  }

  /**
   * The text goes back in the box, and the user is asked. A password is never offered again.
   * @param {import("./access.js").Failure} why
   * @param {Answer[]} unsent
   */
  async #holdBack(why, unsent) {
    const isSecret = unsent.some((each) => each.isSecret);
    const text = unsent.map((each) => each.text).join("");
    if (text) {
      if (this.#password.value) this.#fill("");
      this.#chooseBox(false);
      this.#fill(text + this.#box.value);
      this.#sight.begunAt = this.#sight.now;
    }
    const isThere = await this.#look().catch(() => null);
    this.#sight.accept();
    const { id, target, has_ended } = this.#sight.now;
    if (!this.element.isConnected) {
      this.keepDraft();
      const back = () => location.assign(`#pane=${id.slice(1)}`);
      notice(`Your answer was not sent to ${target}.`, { label: "Look", run: back });
    } else if (why.code !== "refused" || !isThere || has_ended || isSecret) {
      this.element.hidden = false;
      this.#say(`Not sent: ${why.message}`);
    } else {
      this.#ask(unsent, text);
    }
  }

  /**
   * @param {Answer[]} unsent
   * @param {string} text theirs, which is in the box again
   */
  #ask(unsent, text) {
    const { now } = this.#sight;
    const dismiss = () => {
      if (this.#held.contains(document.activeElement)) this.#box.focus();
      this.#held.replaceChildren();
    };
    const anyway = () => {
      dismiss();
      if (text && !this.#box.value.startsWith(text)) {
        this.#send(true); // it has been edited since
        return;
      }
      this.#fill(this.#box.value.slice(text.length));
      const lateGuards = sameQuestion(now.pid, now.question);
      for (const [at, answer] of unsent.entries()) {
        const guards = at ? { pid: now.pid, asking: askingOf(now) } : lateGuards;
        this.#answers.add({ ...answer, guards, lateGuards });
      }
    };
    this.#say("Not sent: the question has changed.");
    this.#held.append(button("Send anyway", anyway), button("Don’t send", dismiss));
  }

  /** @param {string} text */
  #say(text) {
    this.#held.replaceChildren(element("p", {}, text));
  }
}
