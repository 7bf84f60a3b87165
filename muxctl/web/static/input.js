// What the user has typed, kept until the server has it, so that each key arrives once.

// The protocol allows so many bytes to be unacknowledged.
const CREDIT = 256 << 10;
const MAX_MESSAGE = 16 << 10;

export class Input {
  acknowledged = 0;
  /** @type {unknown} The server's token for the pane that the user sees as focused. */
  seen = null;

  /** @type {{offset: number, data: Uint8Array, seen: unknown, isKey: boolean}[]} */
  #parts = [];
  // How many of them have gone over this connection.
  #sent = 0;
  #end = 0;
  #isPaused = true;
  #send;

  /** @param {(message: import("./channel.js").Message) => void} send */
  constructor(send) {
    this.#send = send;
  }

  get hasKeys() {
    return this.#parts.some((part) => part.isKey);
  }

  /**
   * What is no key, such as a click, would mean something else after a pause, and is then dropped.
   * @param {string} text
   * @param {boolean} isKey
   */
  add(text, isKey) {
    if (this.#isPaused && !isKey) return;
    const bytes = new TextEncoder().encode(text);
    for (let at = 0; at < bytes.length; at += MAX_MESSAGE) {
      const data = bytes.subarray(at, at + MAX_MESSAGE);
      this.#parts.push({ offset: this.#end, data, seen: this.seen, isKey });
      this.#end += data.length;
    }
    this.#flush();
  }

  /** @param {number} offset */
  acknowledge(offset) {
    this.acknowledged = Math.max(this.acknowledged, offset);
    while (this.#parts[0] && this.#parts[0].offset + this.#parts[0].data.length <= offset) {
      this.#parts.shift();
      this.#sent = Math.max(this.#sent - 1, 0);
    }
    this.#flush();
  }

  pause() {
    this.#isPaused = true;
  }

  /** On a new connection, all of it is sent again. The server skips what it has had. */
  resume() {
    this.#isPaused = false;
    this.#sent = 0;
    this.#flush();
  }

  drop() {
    this.#parts = [];
    this.pause();
  }

  #flush() {
    for (let part = this.#parts[this.#sent]; part; part = this.#parts[++this.#sent]) {
      const { offset, data, seen } = part;
      if (this.#isPaused || offset + data.length > this.acknowledged + CREDIT) return;
      this.#send({ type: "input", offset, data: btoa(String.fromCharCode(...data)), seen });
    }
  }
}
