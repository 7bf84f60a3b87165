// The keys that a phone's keyboard lacks.

import { button, element } from "./dom.js";

// Each key's label, its name for muxd, and what a screen reader says.
/** @type {[string, string, string][]} */
const KEYS = [
  ["Esc", "Escape", "Esc"],
  ["Tab", "Tab", "Tab"],
  ["^C", "C-c", "Control C"],
  ["←", "Left", "Left"],
  ["↓", "Down", "Down"],
  ["↑", "Up", "Up"],
  ["→", "Right", "Right"],
  ["⌫", "Backspace", "Backspace"],
  ["⏎", "Enter", "Enter"],
];

export class KeyBar {
  #control = button("Ctrl", () => this.#hold(!this.holdsControl), { "aria-pressed": "false" });
  element = element("div", { class: "keys", role: "group", "aria-label": "Keys" });
  /** @type {() => void} Ctrl has been pressed, so the user is about to type a letter. */
  onControl = () => {};

  /** @param {(name: string) => void} press */
  constructor(press) {
    const keys = KEYS.map(([label, name, spoken]) => {
      const pressed = () => press(name.startsWith("C-") ? name : this.withControl(name));
      return button(label, pressed, { "aria-label": spoken });
    });
    this.element.append(...keys.toSpliced(2, 0, this.#control));
  }

  get holdsControl() {
    return this.#control.ariaPressed === "true";
  }

  /**
   * The name of the next key, for which Ctrl holds if it was pressed.
   * @param {string} name
   */
  withControl(name) {
    const modifier = this.holdsControl ? "C-" : "";
    this.#hold(false);
    return modifier + name;
  }

  /** @param {boolean} isHeld */
  #hold(isHeld) {
    this.#control.ariaPressed = `${isHeld}`;
    if (isHeld) this.onControl();
  }
}
