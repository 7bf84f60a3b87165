// Knows which question the user had seen when they answered, so that no other gets the answer.

/** @typedef {import("./summary.js").Pane & {prompt: string | null}} Seen */

// A question that has shown for less than this has not been read.
const READING_MILLISECONDS = 400;
// Keys that come within this time of an arrow or the like go with it.
const FOLLOWING_MILLISECONDS = 1500;

export class Sight {
  /** @type {Seen} */
  now;
  /** @type {Seen | null} The pane as it was when the text in the box was begun. */
  begunAt = null;

  /** @type {Seen} The pane before its question last changed. */
  #earlier;
  #changedAt = 0;
  // Any key changes a question's id. So the keys that follow one go by the message that it saw.
  #followed = { asking: "", until: 0 };

  /** @param {Seen} pane */
  constructor(pane) {
    this.now = pane;
    this.#earlier = pane;
  }

  /** @param {Seen} pane */
  update(pane) {
    if (pane.question !== this.now.question) {
      this.#earlier = this.now;
      this.#changedAt = performance.now();
    }
    this.now = pane;
  }

  /** The pane as the user has seen it. */
  get seen() {
    const isUnread = performance.now() < this.#changedAt + READING_MILLISECONDS;
    const isNew = isUnread && !this.#follows && this.now.program_state === "blocked";
    return this.begunAt ?? (isNew ? this.#earlier : this.now);
  }

  /**
   * The conditions for an answer, and for one that comes late.
   * @param {"text" | "key" | "cancel"} kind
   * @param {boolean} isFinal whether it may well lead to another question
   */
  guardsFor(kind, isFinal) {
    const { seen, now } = this;
    // That a command has ended, or has been looked at, is no other question.
    const { question } = [seen, now].some((pane) => pane.program_state === "blocked") ? seen : now;
    const { pid } = seen;
    const prompt = kind === "text" ? seen.prompt : null;
    const lateGuards = { ...sameQuestion(pid, question), prompt };
    const asking = this.#follows ? this.#followed.asking : askingOf(seen);
    const guards = kind === "cancel" ? { pid } : this.#follows ? { pid, asking } : lateGuards;
    this.#followed = { asking, until: isFinal ? 0 : performance.now() + FOLLOWING_MILLISECONDS };
    return { guards, lateGuards };
  }

  /** The user has been told that the question has changed, and has it in front of them. */
  accept() {
    this.begunAt &&= this.now;
    this.#earlier = this.now;
    this.#followed.until = 0;
  }

  get #follows() {
    return performance.now() < this.#followed.until;
  }
}

/** @param {Seen} pane */
export const askingOf = (pane) => `${pane.program_state} ${pane.program_message}`;

/**
 * The conditions that a pane has this program and this question, which may be none.
 * @param {number} pid
 * @param {string | null} question
 */
export const sameQuestion = (pid, question) => ({ pid, question, unasked: question === null });
