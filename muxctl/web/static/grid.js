// Shows the server's frames as rows of real text, each character in its cell.

import { element, setText } from "./dom.js";
import { Pictures } from "./pictures.js";
import { nodesOf } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */

const MOST_CELLS = 1000;
const ASCII = /^[ -~]*$/;
// The letters of these scripts join or reorder, so only a box keeps a word in its cells.
const SHAPED = /[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufeff]/;
// By the number that a program chooses one with.
const CURSORS = ["block", "block", "block", "underline", "underline", "bar", "bar"];
// Browsers round a font's height to pixels, each in its own way. At this size that is no matter.
const UNROUNDED_PIXELS = 500;
const MOST_WIDTHS = 20_000;

export class Grid {
  #rows = element("div", { class: "rows" });
  #unfinished = element("span", { class: "unfinished" });
  cursor = element("div", { class: "cursor" }, this.#unfinished);
  pictures = new Pictures();
  #sheet = element("div", { class: "sheet" }, this.#rows, this.pictures.element, this.cursor);
  element = element("div", { class: "grid", tabindex: "-1" }, this.#sheet);
  /** @type {() => void} */
  onResize = () => {};

  // What the frames have said, besides their rows.
  facts = {
    size: [0, 0],
    wraps: /** @type {number[]} */ ([]),
    cursor: /** @type {number[] | null} */ (null),
    cursor_hidden: true,
    cursor_shape: 0,
    mouse: 0,
    focus_reports: false,
    reverse: false,
    title: "",
    session: "",
    pane: "",
  };
  cell = { width: 8, height: 16 };
  room = { cols: 80, rows: 24 };

  /** @type {Run[][]} */
  #runs = [];
  #pen = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));
  #font = "";
  /** @type {Map<string, number>} */
  #widths = new Map();
  #observer = new ResizeObserver(() => this.measure());
  #shrinks;
  #hasSelection = false;
  /** @type {Set<number>} */
  #heldBack = new Set();

  /** @param {boolean} shrinks whether the font gets smaller until the whole frame fits */
  constructor(shrinks) {
    this.#shrinks = shrinks;
    this.#observer.observe(this.element);
    document.addEventListener("selectionchange", this.#catchUp);
    this.element.addEventListener("copy", (event) => {
      if (!this.selectedText()) return;
      event.clipboardData?.setData("text/plain", this.selectedText());
      event.preventDefault();
    });
  }

  close() {
    this.#observer.disconnect();
    document.removeEventListener("selectionchange", this.#catchUp);
    this.pictures.close();
  }

  /** The default colours, as numbers. */
  get colors() {
    const { color, backgroundColor } = getComputedStyle(this.element);
    /** @param {string} css */
    const number = (css) => (css.match(/\d+/g) ?? []).reduce((sum, part) => sum * 256 + +part, 0);
    return { foreground: number(color), background: number(backgroundColor) };
  }

  measure() {
    const { clientWidth, clientHeight } = this.element;
    const [cols = 0, rows = 0] = this.facts.size;
    let size = Number.parseFloat(getComputedStyle(this.element).fontSize);
    let cell = this.#useFont(size);
    while (this.#shrinks && size > 2) {
      if (cols * cell.width <= clientWidth && rows * cell.height <= clientHeight) break;
      size -= 0.5;
      cell = this.#useFont(size);
    }
    /** @param {number} count */
    const whole = (count) => Math.min(Math.max(Math.floor(count), 1), MOST_CELLS);
    const room = { cols: whole(clientWidth / cell.width), rows: whole(clientHeight / cell.height) };
    if (JSON.stringify([cell, room]) === JSON.stringify([this.cell, this.room]) && this.#runs[0]) {
      return;
    }
    [this.cell, this.room] = [cell, room];
    this.#widths.clear();
    this.#sheet.style.setProperty("--width", `${cell.width}px`);
    this.#sheet.style.setProperty("--height", `${cell.height}px`);
    for (const [y, runs] of this.#runs.entries()) this.#drawRow(y, runs);
    this.onResize();
  }

  /** @param {import("./channel.js").Message} frame */
  draw({ type: _, rows, images, ...facts }) {
    Object.assign(this.facts, facts);
    if (facts.size) {
      const count = facts.size[1];
      this.#runs = [];
      this.#rows.replaceChildren(...Array.from({ length: count }, () => element("div")));
      if (this.#shrinks) this.measure();
    }
    for (const [y, runs] of Object.entries(rows)) this.#drawRow(Number(y), runs);
    if (images) this.pictures.place(images);
    const { cursor, cursor_hidden, cursor_shape, reverse } = this.facts;
    const [x, y] = cursor ?? [0, 0];
    this.cursor.style.translate = `calc(${x} * var(--width)) calc(${y} * var(--height))`;
    this.cursor.dataset.shape = cursor && !cursor_hidden ? CURSORS[cursor_shape] : "none";
    this.element.classList.toggle("reverse", reverse);
  }

  /** @param {string} text what an input method has so far */
  showUnfinished(text) {
    setText(this.#unfinished, text);
  }

  /**
   * Its column and row, from 1.
   * @param {number} x
   * @param {number} y
   */
  cellAt(x, y) {
    const { left, top } = this.#sheet.getBoundingClientRect();
    const places = [(x - left) / this.cell.width, (y - top) / this.cell.height];
    const { size } = this.facts;
    return places.map((at, axis) => Math.max(Math.min(Math.floor(at) + 1, size[axis] ?? 1), 1));
  }

  /** Without the blanks that fill each row, and with a line that wraps as one. */
  selectedText() {
    const selection = getSelection();
    if (!selection || selection.isCollapsed) return "";
    const whole = selection.getRangeAt(0);
    const parts = [...this.#rows.children].map((row, y) => {
      if (!whole.intersectsNode(row)) return "";
      const part = new Range();
      part.selectNodeContents(row);
      if (row.contains(whole.startContainer))
        part.setStart(whole.startContainer, whole.startOffset);
      if (row.contains(whole.endContainer)) part.setEnd(whole.endContainer, whole.endOffset);
      return this.facts.wraps.includes(y) ? `${part}` : `${`${part}`.trimEnd()}\n`;
    });
    return parts.join("").replace(/\n$/, "");
  }

  /** @param {number} size */
  #useFont(size) {
    this.#sheet.style.fontSize = `${size}px`;
    const { fontFamily } = getComputedStyle(this.element);
    this.#pen.font = `${UNROUNDED_PIXELS}px ${fontFamily}`;
    const { fontBoundingBoxAscent: above, fontBoundingBoxDescent: below } =
      this.#pen.measureText("");
    this.#font = `${size}px ${fontFamily}`;
    this.#pen.font = this.#font;
    // At the font's own height, the lines of a box meet and no underscore is cut off.
    const height = Math.ceil(((above + below) * size) / UNROUNDED_PIXELS);
    return { width: this.#pen.measureText("M").width, height };
  }

  /**
   * @param {number} y
   * @param {Run[]} runs
   */
  #drawRow(y, runs) {
    this.#runs[y] = runs;
    const row = this.#rows.children[y];
    const selection = this.#hasSelection ? getSelection() : null;
    if (row && selection?.containsNode(row, true)) this.#heldBack.add(y);
    else row?.replaceChildren(nodesOf(runs, (run) => this.#inCells(run), true));
  }

  /** Selected rows stay as they are, or the user would copy something else than they chose. */
  #catchUp = () => {
    const selection = getSelection();
    this.#hasSelection =
      !selection?.isCollapsed && this.#rows.contains(selection?.anchorNode ?? null);
    const rows = [...this.#heldBack];
    this.#heldBack.clear();
    for (const y of rows) this.#drawRow(y, this.#runs[y] ?? []);
  };

  /**
   * A character from another font has another width. Spacing makes that up, and unlike a box around
   * each, it leaves the text whole for the browser's search and for a screen reader.
   * @param {Run} run
   */
  #inCells([text, style, columns]) {
    if (!columns && ASCII.test(text)) return [text];
    const face = `${style.italic ? "italic " : ""}${style.bold ? "bold " : ""}`;
    /** @type {{text: string, spacing: number | null, width: number}[]} */
    const parts = [];
    const width = (columns ?? 1) * this.cell.width;
    for (const each of columns ? [text] : text) {
      const spacing = SHAPED.test(each) ? null : width - this.#widthOf(each, face);
      const last = parts.at(-1);
      if (last?.spacing !== spacing) parts.push({ text: each, spacing, width });
      else Object.assign(last, { text: last.text + each, width: last.width + width });
    }
    return parts.map(({ text, spacing, width }) => {
      if (spacing === 0) return text;
      const span = element("span", spacing === null ? { class: "boxed" } : {}, text);
      // A cluster that the font cannot join would get a letter's spacing once for each part.
      if (spacing === null) span.style.width = `${width}px`;
      else if (columns) span.style.marginInline = `${spacing / 2}px`;
      else span.style.letterSpacing = `${spacing}px`;
      return span;
    });
  }

  /**
   * @param {string} text
   * @param {string} face
   */
  #widthOf(text, face) {
    let width = this.#widths.get(face + text);
    if (width === undefined) {
      if (this.#widths.size > MOST_WIDTHS) this.#widths.clear();
      this.#pen.font = face + this.#font;
      width = this.#pen.measureText(text).width;
      this.#widths.set(face + text, width);
    }
    return width;
  }
}
