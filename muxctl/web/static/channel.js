// A WebSocket to the server, which connects again for as long as its credential holds.
//
// Its messages are those of docs/contributing/protocol.md, in JSON. Data comes as binary messages,
// each after the id of its request, or after 0 for an attachment's output.

import { checkAccess, credential, Failure } from "./access.js";
import { pause } from "./dom.js";

/** @typedef {{type: string, [field: string]: any}} Message */

// The pause before each successive try. The last one repeats.
const PAUSES = [0, 100, 250, 500, 1000, 2000];
// A heartbeat comes every two seconds.
const SILENT_MILLISECONDS = 7000;
const LATE_MILLISECONDS = 2500;
// A connection that has lasted this long was a success, and the pauses start again.
const STEADY_MILLISECONDS = 1000;
const ID_BYTES = 4;
// By this the owner's list tells apart guests who have the same browser.
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");

const lost = () => new Failure({ code: "disconnected", message: "the link was lost" });

export class Channel {
  /** @type {(message: Message) => void} */
  onMessage = () => {};
  /** @type {(data: Uint8Array) => void} */
  onOutput = () => {};
  /** @type {(why: Failure) => void} With the code "refused", there will be no other try. */
  onLost = () => {};
  isUp = false;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {resolve: Function, reject: Function, text: string, decoder: TextDecoder}>} */
  #requests = new Map();
  /** @type {(() => void)[]} */
  #waiting = [];
  #closed = new AbortController();
  #lastId = 0;
  #failures = 0;
  #timer = 0;
  #heardAt = 0;
  #welcomedAt = 0;
  #startsServer;

  constructor(startsServer = false) {
    this.#startsServer = startsServer;
    const { signal } = this.#closed;
    const hurry = () => document.hidden || this.hurry();
    for (const type of ["visibilitychange", "resume"]) {
      document.addEventListener(type, hurry, { signal });
    }
    for (const type of ["online", "pageshow"]) addEventListener(type, hurry, { signal });
    this.#connect();
  }

  /** @param {Message} message */
  send(message) {
    if (this.isUp) this.#socket?.send(JSON.stringify(message));
  }

  /** @returns {Promise<void>} */
  ready() {
    return this.isUp ? Promise.resolve() : new Promise((done) => this.#waiting.push(done));
  }

  /**
   * Gives the command's result and what it printed, or throws a Failure.
   * @param {string} command
   * @param {object} args
   * @param {{caller?: object, resume?: object | null, signal?: AbortSignal}} more
   * @returns {Promise<{value: any, text: string}>}
   */
  async request(command, args, { signal, ...fields } = {}) {
    if (!this.isUp) throw lost();
    const id = ++this.#lastId;
    const cancel = () => this.send({ type: "cancel", id });
    signal?.addEventListener("abort", cancel);
    this.send({ type: "request", id, command, args, ...fields });
    try {
      return await new Promise((resolve, reject) => {
        this.#requests.set(id, { resolve, reject, text: "", decoder: new TextDecoder() });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#requests.delete(id);
    }
  }

  /**
   * Yields each new answer of `summary` or `lines`. The next is asked for only once the last has
   * been drawn, so a slow browser skips some, and a hidden one gets none.
   * @param {string} command
   * @param {() => object} args
   * @param {{signal: AbortSignal, milliseconds: number}} how often it may ask
   */
  async *follow(command, args, { signal, milliseconds }) {
    let after = null;
    while (!signal.aborted) {
      await this.ready();
      const rested = pause(milliseconds);
      try {
        const { text } = await this.request(command, { ...args(), after }, { signal });
        const answer = JSON.parse(text);
        after = answer.mark;
        if (!signal.aborted) yield answer;
      } catch (error) {
        const code = error instanceof Failure ? error.code : "";
        if (!["cancelled", "disconnected", "limit"].includes(code)) throw error;
      }
      await rested;
      await new Promise(requestAnimationFrame);
    }
  }

  /** The user is waiting. After a sleep, a socket may look open and lead nowhere. */
  hurry() {
    if (this.#closed.signal.aborted) return;
    if (!this.#socket) this.#connect();
    else if (this.isUp && Date.now() > this.#heardAt + LATE_MILLISECONDS) this.#lose();
  }

  close() {
    this.#closed.abort();
    this.#drop();
  }

  #connect() {
    const address = new URL(this.#startsServer ? "socket?start" : "socket", location.href);
    address.protocol = location.protocol.replace("http", "ws");
    const socket = new WebSocket(address, ["muxd", credential(), `tab.${TAB}`]);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#take(data);
    socket.onclose = () => this.#lose();
    this.#socket = socket;
    this.#hear();
  }

  #hear() {
    this.#heardAt = Date.now();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), SILENT_MILLISECONDS);
  }

  /** @param {string | ArrayBuffer} data */
  #take(data) {
    this.#hear();
    if (typeof data !== "string") {
      const id = new DataView(data).getUint32(0);
      const bytes = new Uint8Array(data, ID_BYTES);
      const request = this.#requests.get(id);
      if (request) request.text += request.decoder.decode(bytes, { stream: true });
      else if (!id) this.onOutput(bytes);
      return;
    }
    const message = JSON.parse(data);
    const request = this.#requests.get(message.id);
    if (message.type === "heartbeat") this.send(message);
    else if (message.type === "result") request?.resolve({ ...message, text: request.text });
    else if (message.type === "failure") request?.reject(new Failure(message));
    else if (message.type === "welcome") this.#welcome(message);
    else this.onMessage(message);
  }

  /** @param {Message} welcome */
  #welcome(welcome) {
    this.isUp = true;
    this.#startsServer = false;
    this.#welcomedAt = Date.now();
    this.onMessage(welcome);
    for (const done of this.#waiting.splice(0)) done();
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onmessage = null;
      this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = null;
    this.isUp = false;
    for (const request of this.#requests.values()) request.reject(lost());
  }

  async #lose() {
    const wasUp = this.isUp;
    if (wasUp && Date.now() > this.#welcomedAt + STEADY_MILLISECONDS) this.#failures = 0;
    this.#drop();
    const wait = PAUSES[Math.min(this.#failures++, PAUSES.length - 1)];
    this.#timer = setTimeout(() => this.#connect(), wait);
    const why = wasUp ? lost() : await checkAccess().then(lost, (error) => error);
    if (this.isUp || this.#closed.signal.aborted) return;
    if (why.code === "refused") this.close();
    this.onLost(why);
  }
}
