// Sends what is typed for a pane that is only being read: in order, and each part once.

import { Failure } from "./access.js";

/**
 * `pane` is as the user saw it. If the answer `follows` a key of their own, that key has changed
 * the question's id, and has been checked in its place.
 * @typedef {{command: string, args: object, text: string, pane: import("./summary.js").Pane,
 *   follows: boolean, failed: (why: Failure, answers: Answer[]) => void}} Answer
 */

export class Answers {
  /** @type {Answer[]} */
  #queue = [];
  #channel;
  /** @type {() => void} */
  onChange = () => {};

  /** @param {import("./channel.js").Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  get areWaiting() {
    return this.#queue.length > 0;
  }

  /** @param {Answer} answer */
  add(answer) {
    this.#queue.push(answer);
    this.#channel.hurry();
    this.onChange();
    if (this.#queue.length === 1) this.#run();
  }

  async #run() {
    for (let answer = this.#queue[0]; answer; answer = this.#queue[0]) {
      try {
        await this.#deliver(answer);
        this.#queue.shift();
      } catch (error) {
        // What was typed after it for the same pane counted on it.
        const { id } = answer.pane;
        const unsent = this.#queue.filter((each) => each.pane.id === id);
        this.#queue = this.#queue.filter((each) => each.pane.id !== id);
        answer.failed(/** @type {Failure} */ (error), unsent);
      }
    }
    this.onChange();
  }

  /** @param {Answer} answer */
  async #deliver({ command, args, pane, follows }) {
    const once = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const asked = { question: pane.question, unasked: pane.question === null };
    for (let isLate = !this.#channel.isUp; ; isLate = true) {
      await this.#channel.ready();
      const guards = { pid: pane.pid, once, ...(follows && !isLate ? {} : asked) };
      try {
        return await this.#channel.request(command, { target: pane.id, ...args, ...guards });
      } catch (error) {
        if (!(error instanceof Failure && error.code === "disconnected")) throw error;
      }
    }
  }
}
