// Sends what is typed for a pane that is only being read: in order, and each part once.

import { Failure } from "./access.js";

/**
 * `guards` are the conditions of `send` and `keys` under which it is typed. One that has had to
 * wait for the network gets the stricter `lateGuards`.
 * @typedef {{target: string, command: string, args: object, text: string, isSecret: boolean,
 *   guards: object, lateGuards: object,
 *   failed: (why: Failure, unsent: Answer[]) => void}} Answer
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
        const { target } = answer;
        const unsent = this.#queue.filter((each) => each.target === target);
        this.#queue = this.#queue.filter((each) => each.target !== target);
        answer.failed(/** @type {Failure} */ (error), unsent);
      }
    }
    this.onChange();
  }

  /** @param {Answer} answer */
  async #deliver({ target, command, args, guards, lateGuards }) {
    const once = crypto.getRandomValues(new Uint32Array(4)).join("-");
    for (let isLate = !this.#channel.isUp; ; isLate = true) {
      await this.#channel.ready();
      const conditions = isLate ? lateGuards : guards;
      try {
        return await this.#channel.request(command, { target, ...args, ...conditions, once });
      } catch (error) {
        if (!(error instanceof Failure && error.code === "disconnected")) throw error;
      }
    }
  }
}
