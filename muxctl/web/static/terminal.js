// A session as a terminal would show it: an attached client, which takes rows in place of bytes.

import { isGuest } from "./access.js";
import { Channel } from "./channel.js";
import { button, bytesOf, element, header, heading, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { Input } from "./input.js";
import { KeyBar } from "./keybar.js";
import { Keyboard } from "./keyboard.js";
import { followMouse } from "./mouse.js";
import { copy, notice } from "./notices.js";
import { terminalAddress } from "./summary.js";

/** @typedef {import("./channel.js").Message} Message */

// As a target, a guest's one session, whatever it is called.
const OWN_SESSION = ":";
const DARK = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {import("./main.js").ViewContext} context
 * @param {string} session
 * @param {boolean} mayCreate only at the user's word, since any site can link to this view
 */
export function showTerminal(context, session, mayCreate) {
  new Terminal(context, session, mayCreate).open();
}

class Terminal {
  #context;
  #channel;
  #grid;
  #input;
  #title = heading("");
  #asText = element("a", { class: "button" }, "Text");
  #ending = element("p", { class: "held", role: "alert" });
  #session;
  #mayCreate;
  #onlyWatches;
  // The server's name for this client, and for itself.
  #client = "";
  #instance = "";
  #isJoined = false;
  #decoder = new TextDecoder();
  #unfinished = "";

  /**
   * @param {import("./main.js").ViewContext} context
   * @param {string} session
   * @param {boolean} mayCreate
   */
  constructor(context, session, mayCreate) {
    this.#context = context;
    this.#session = session;
    this.#mayCreate = mayCreate;
    this.#onlyWatches = !context.rights.includes("type");
    this.#channel = new Channel(mayCreate);
    this.#grid = new Grid(this.#onlyWatches);
    this.#input = new Input((message) => this.#channel.send(message));
  }

  open() {
    const { view, signal } = this.#context;
    const channel = this.#channel;
    const full = document.fullscreenEnabled && button("Full screen", () => this.#fillScreen());
    setText(this.#title, this.#session);
    view.replaceChildren(header(this.#title, full, this.#asText), this.#grid.element, this.#ending);
    if (this.#onlyWatches) this.#title.focus();
    else this.#takeKeys();
    this.#grid.measure();
    channel.onMessage = (message) => this.#obey(message);
    channel.onOutput = (data) => this.#show(data);
    channel.onLost = () => {
      this.#isJoined = false;
      this.#input.pause();
    };
    this.#grid.onResize = () => this.#describe();
    DARK.addEventListener("change", () => this.#describe(), { signal });
    document.addEventListener("visibilitychange", () => this.#followVisibility(), { signal });
    addEventListener("pagehide", (event) => event.persisted || this.#leave(), { signal });
    signal.addEventListener("abort", () => this.#leave());
  }

  #takeKeys() {
    const { view, signal } = this.#context;
    /** @type {(text: string, isKey?: boolean) => void} */
    const type = (text, isKey = true) => {
      this.#input.add(text, isKey);
      if (isKey) this.#channel.hurry();
    };
    const bar = new KeyBar((name) => keyboard.press(name));
    const keyboard = new Keyboard(this.#grid, bar, type, () => this.#asText.focus());
    followMouse(this.#grid, type, () => keyboard.focus());
    view.append(element("footer", { class: "for-touch" }, bar.element));
    keyboard.focus();
    // Ctrl-W is a common key in a terminal, and only in full screen does a page get it.
    const mayLose = () => keyboard.holdsControl || this.#input.hasKeys;
    addEventListener("beforeunload", (event) => mayLose() && event.preventDefault(), { signal });
  }

  async #fillScreen() {
    if (document.fullscreenElement) return document.exitFullscreen();
    await document.documentElement.requestFullscreen();
    await /** @type {any} */ (navigator).keyboard?.lock();
  }

  #leave() {
    this.#channel.send({ type: "detach" });
    this.#channel.close();
    this.#grid.close();
    this.#dropKeys();
  }

  #dropKeys() {
    if (this.#input.hasKeys) notice("Your last keys may not have arrived.");
    this.#input.drop();
  }

  /** @param {Message} message */
  #obey(message) {
    if (message.type === "welcome") this.#attach(message);
    else if (message.type === "input_ack") this.#input.acknowledge(message.offset);
    else if (message.type === "focus") this.#input.seen = message.token;
    else if (message.type === "end") this.#end(message.message);
  }

  /** @param {Message} welcome */
  async #attach(welcome) {
    if (this.#client && welcome.instance !== this.#instance) {
      this.#end("muxd has been stopped, and started again");
      return;
    }
    const input = this.#input;
    const isBack = this.#client !== "" && !this.#onlyWatches;
    const resume = { client: this.#client, input: input.acknowledged, seen: input.seen };
    const name = isGuest() && !isBack ? OWN_SESSION : this.#session;
    this.#decoder = new TextDecoder();
    this.#unfinished = "";
    try {
      const more = { caller: this.#grid.room, resume: isBack ? resume : null };
      await this.#channel.request("attach", { name, no_create: !this.#mayCreate }, more);
    } catch (error) {
      const { code, message } = /** @type {import("./access.js").Failure} */ (error);
      if (code === "not_found") this.#end(`There is no session “${this.#session}”.`);
      else if (code !== "disconnected") this.#end(message);
      return;
    }
    if (!isBack) this.#client = welcome.client;
    this.#instance = welcome.instance;
    this.#isJoined = true;
    this.#describe();
    if (document.hidden) this.#followVisibility();
    input.resume();
  }

  /** Neither this nor attaching changes the window's size. The first key does. */
  #describe() {
    if (!this.#isJoined) return;
    const { cell, room, colors } = this.#grid;
    const pixels = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
    this.#channel.send({ type: "resize", ...room });
    this.#channel.send({
      type: "report",
      ...colors,
      theme: DARK.matches ? "dark" : "light",
      cell_width: pixels(cell.width),
      cell_height: pixels(cell.height),
    });
  }

  /** A hidden page is sent nothing, and notifications go to a client that someone can see. */
  #followVisibility() {
    const type = document.hidden ? "suspend" : "continue";
    if (this.#isJoined) this.#channel.send({ type, ...this.#grid.room });
  }

  /** @param {Uint8Array} data */
  #show(data) {
    const lines = (this.#unfinished + this.#decoder.decode(data, { stream: true })).split("\n");
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.#draw(JSON.parse(line));
    this.#channel.send({ type: "output_ack", count: data.length });
  }

  /** @param {Message} line */
  #draw(line) {
    if (line.type === "frame") {
      this.#grid.draw(line);
      if ("session" in line || "pane" in line || "title" in line) this.#name();
    } else if (line.type === "picture_part" || line.type === "picture") {
      this.#grid.pictures.take(line);
    } else if (line.type === "bell") {
      this.#title.animate({ opacity: [0.2, 1] }, 300);
    } else if (line.type === "notification") {
      notice(`${line.title} ${line.body}`);
    } else if (line.type === "clipboard") {
      copy(new TextDecoder().decode(bytesOf(line.data)));
    }
  }

  #name() {
    const { session, pane, title } = this.#grid.facts;
    if (session !== this.#session) history.replaceState(null, "", terminalAddress(session));
    this.#session = session;
    setText(this.#title, this.#onlyWatches ? `Watching ${session}` : session);
    this.#asText.href = `#pane=${pane.slice(1)}`;
    document.title = `${title || session} · muxd`;
  }

  /** @param {string} why */
  #end(why) {
    this.#isJoined = false;
    this.#leave();
    const again = button("Attach again", () => dispatchEvent(new Event("hashchange")));
    this.#ending.replaceChildren(
      why,
      again,
      element("a", { href: "#", class: "button" }, "All panes"),
    );
    this.#title.focus(); // not the button, which a key that was meant for the pane would press
  }
}
