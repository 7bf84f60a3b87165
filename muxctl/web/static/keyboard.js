// Turns keys, input methods and pastes into a client's input.
//
// Each key has one fixed form here, that of the kitty protocol. The server reads its name from
// that, and encodes it again as its pane's program has asked.
//
// Text never comes from key events, of which a phone sends too few or too many. It is whatever has
// changed in a hidden text area. So a keyboard that replaces a word types the difference, once.

import { element } from "./dom.js";
import { copy } from "./notices.js";

const SHIFT = 1;
const ALT = 2;
const CONTROL = 4;
const FUNCTION_KEYS = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];
/** @type {Map<string, [number: number, final: string]>} By the browser's names, without "Arrow". */
const NAMED = new Map(
  Object.entries({
    Enter: [13, "u"],
    Tab: [9, "u"],
    Escape: [27, "u"],
    Backspace: [127, "u"],
    Up: [1, "A"],
    Down: [1, "B"],
    Right: [1, "C"],
    Left: [1, "D"],
    Home: [1, "H"],
    End: [1, "F"],
    Insert: [2, "~"],
    Delete: [3, "~"],
    PageUp: [5, "~"],
    PageDown: [6, "~"],
    ...Object.fromEntries(FUNCTION_KEYS.map((number, at) => [`F${at + 1}`, [number, "~"]])),
  }),
);
const ZOOM_KEYS = ["+", "=", "-", "0"];
// What a key reports while an input method has it.
const COMPOSING_CODE = 229;
// There Option types characters, as AltGr does elsewhere.
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);
// A paste keeps only its tabs and line ends, so it cannot end its own brackets or send a signal.
const CONTROLS = /[^\P{Cc}\t\r\n]/gu;

export class Keyboard {
  holdsControl = false;

  #area = element("textarea", {
    "aria-label": "Terminal. Control F6 leaves it.",
    autocapitalize: "none",
    autocomplete: "off",
    autocorrect: "off",
    spellcheck: "false",
  });
  // How much of the area's text has been typed.
  #typed = "";
  // The character of the last key, if that was a real one.
  #plainKey = "";
  #isComposing = false;
  #grid;
  #bar;
  #type;

  /**
   * @param {import("./grid.js").Grid} grid
   * @param {import("./keybar.js").KeyBar} bar
   * @param {(text: string, isKey?: boolean) => void} type
   * @param {() => void} leave moves the focus out of the terminal, which takes Tab
   */
  constructor(grid, bar, type, leave) {
    this.#grid = grid;
    this.#bar = bar;
    this.#type = type;
    const area = this.#area;
    grid.cursor.append(area);
    bar.onControl = () => this.focus();
    // These are on the grid, which has the focus itself while some of its text is selected.
    grid.element.addEventListener("keydown", (event) => {
      this.holdsControl = event.ctrlKey;
      if (event.key === "F6" && event.ctrlKey) leave();
      else if (!this.#takes(event)) return;
      event.preventDefault();
    });
    grid.element.addEventListener("keyup", (event) => {
      this.holdsControl = event.ctrlKey;
    });
    grid.element.addEventListener("paste", (event) => {
      event.preventDefault();
      this.#paste(event.clipboardData?.getData("text/plain") ?? "");
    });
    area.addEventListener("beforeinput", (event) => {
      if (event.inputType.startsWith("history")) event.preventDefault();
      // Editing the area would delay the echo of a real key, and nothing can replace that later.
      if (event.inputType === "insertText" && event.data === this.#plainKey && !area.value) {
        event.preventDefault();
        this.#typeText(event.data);
      }
      this.#plainKey = "";
    });
    area.addEventListener("compositionstart", () => this.#compose(true));
    area.addEventListener("compositionend", () => this.#compose(false));
    area.addEventListener("input", () => this.#compose(this.#isComposing));
    area.addEventListener("focus", () => this.#reportFocus("I"));
    area.addEventListener("blur", () => {
      this.holdsControl = false;
      this.#finishText();
      this.#reportFocus("O");
    });
  }

  /** Not every browser ends a selection when the focus leaves it. */
  focus() {
    if (this.#grid.selectedText()) getSelection()?.removeAllRanges();
    this.#area.focus({ preventScroll: true });
  }

  /** @param {string} name as the key bar gives it */
  press(name) {
    this.#finishText();
    this.#type(encoded(name.replace(/^C-/, ""), name.startsWith("C-") ? CONTROL : 0));
  }

  /**
   * Returns false for a key that is left to the browser.
   * @param {KeyboardEvent} event
   */
  #takes(event) {
    const { ctrlKey, shiftKey, altKey, metaKey } = event;
    if (event.isComposing || event.keyCode === COMPOSING_CODE || metaKey) return false;
    const key = keyOf(event);
    const isNamed = NAMED.has(key);
    if (!isNamed && [...key].length > 1) return false;
    const letter = ctrlKey && !altKey ? key.toLowerCase() : "";
    const selected = letter === "c" ? this.#grid.selectedText() : "";
    if (letter === "c" && (shiftKey || selected)) {
      if (selected) copy(selected);
      this.focus();
      return true;
    }
    if (document.activeElement !== this.#area) this.focus();
    if ((shiftKey && (letter === "v" || key === "Insert")) || ZOOM_KEYS.includes(letter))
      return false;
    const isText = event.getModifierState("AltGraph") || (!ctrlKey && (!altKey || IS_APPLE));
    // Other scripts are left in the area, where some keyboards join them into syllables.
    if (isNamed || key <= "~") this.#finishText();
    this.#plainKey = key <= "~" ? key : "";
    if (isText && !isNamed) return false;
    const hasControl = this.#bar.withControl("") !== "" || ctrlKey;
    const isShifted = shiftKey && (isNamed || /^[A-Z ]$/.test(key));
    const modifiers = (isShifted ? SHIFT : 0) | (altKey ? ALT : 0) | (hasControl ? CONTROL : 0);
    this.#type(encoded(key, modifiers));
    return true;
  }

  /**
   * Text that an input method has yet to finish is only shown.
   * @param {boolean} isComposing
   */
  #compose(isComposing) {
    this.#isComposing = isComposing;
    const isHeldBack = isComposing && !this.#bar.holdsControl;
    if (!isHeldBack) this.#typeChanges();
    this.#grid.showUnfinished(isHeldBack ? changes(this.#typed, this.#area.value).added : "");
  }

  #typeChanges() {
    const { removed, added } = changes(this.#typed, this.#area.value);
    this.#typed = this.#area.value;
    if (removed) this.#type(encoded("Backspace").repeat(removed));
    this.#typeText(added);
  }

  /** @param {string} added */
  #typeText(added) {
    if (added && this.#bar.holdsControl) {
      const [first = "", ...rest] = added;
      this.press(this.#bar.withControl(first));
      this.#type(rest.join(""));
    } else if (added.length > 1 && added.slice(0, -1).includes("\n")) {
      this.#paste(added); // a phone's keyboard pastes with no event
    } else if (added) {
      this.#type(added.replace("\n", encoded("Enter")));
    }
  }

  /** After another key the cursor may be anywhere, so the text so far can no longer be edited. */
  #finishText() {
    this.#isComposing = false;
    this.#typeChanges();
    this.#typed = "";
    if (this.#area.value) this.#area.value = "";
    this.#grid.showUnfinished("");
  }

  /** @param {string} text */
  #paste(text) {
    this.#finishText();
    if (text) this.#type(`\x1b[200~${text.replace(CONTROLS, "").replace(/\r?\n/g, "\r")}\x1b[201~`);
  }

  /** @param {string} final */
  #reportFocus(final) {
    if (this.#grid.facts.focus_reports) this.#type(`\x1b[${final}`, false);
  }
}

/**
 * With Ctrl, a letter of another script counts as the Latin one on the same key.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  const { key, code, ctrlKey } = event;
  const isShortcut = ctrlKey && !event.getModifierState("AltGraph");
  const isForeign = isShortcut && key.length === 1 && key > "~" && code.startsWith("Key");
  return isForeign ? code.slice(-1).toLowerCase() : key.replace("Arrow", "");
}

/** @param {string} key a name, or one character */
function encoded(key, modifiers = 0) {
  const base = modifiers & (SHIFT | CONTROL) ? key.toLowerCase() : key;
  const [number, final] = NAMED.get(key) ?? [base.codePointAt(0), "u"];
  return `\x1b[${number};${modifiers + 1}${final}`;
}

/**
 * How many characters are gone from the end of a text, and what has come in their place.
 * @param {string} before
 * @param {string} after
 */
function changes(before, after) {
  const [old, now] = [[...before], [...after]];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  return { removed: old.length - same, added: now.slice(same).join("") };
}
