// Turns styled runs of text, as the server sends them, into elements.

import { element } from "./dom.js";

/**
 * @typedef {number | string} Color an index in the palette, or #rrggbb
 * @typedef {{fg?: Color, bg?: Color, underline_color?: Color, underline?: string, link?: string,
 *   bold?: true, italic?: true, faint?: true, inverse?: true, invisible?: true, strike?: true,
 *   overline?: true}} Style
 * @typedef {[text: string, style: Style, columns?: number]} Run
 */

const BLACK = 0;
const WHITE = 15;
const CUBE = [0, 95, 135, 175, 215, 255];
const READABLE = "clamp(var(--darkest), l, var(--lightest))";
/** @type {Record<string, string>} */
const UNDERLINES = { single: "solid", curly: "wavy" };
// Any other scheme, such as javascript:, could act on this page or on the reader's machine.
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const ADDRESS = /(https?:\/\/[^\s<>"'`\u2500-\u259f]*[^\s<>"'`\u2500-\u259f.,;:!?)\]}])/;

/**
 * @param {Run[]} runs
 * @param {(run: Run) => (Node | string)[]} contents makes the nodes for some text
 * @param {boolean} isRow whether it is a row of the grid, where an address may be cut at a pane's edge
 */
export function nodesOf(runs, contents = ([text]) => [text], isRow = false) {
  const nodes = new DocumentFragment();
  for (const [at, [text, style, columns]] of runs.entries()) {
    const parts = style.link || !text.includes("://") ? [text] : text.split(ADDRESS);
    const mayGoOn = isRow && !/\s/.test(parts.at(-1) ?? "") && runs[at + 1]?.[0][0] !== " ";
    for (const [index, part] of parts.entries()) {
      const isAddress = index % 2 === 1 && !(mayGoOn && index === parts.length - 2);
      const link = isAddress ? part : style.link;
      if (part) nodes.append(...styled(contents([part, style, columns]), style, isRow, link));
    }
  }
  return nodes;
}

/**
 * @param {(Node | string)[]} nodes
 * @param {Style} style
 * @param {boolean} isRow
 */
function styled(nodes, style, isRow, link = "") {
  const isLink = SAFE_LINK.test(link);
  if (!isLink && Object.keys(style).length === 0) return nodes;
  const made = isLink
    ? element("a", { href: link, title: link, target: "_blank", rel: "noreferrer" }, ...nodes)
    : element("span", {}, ...nodes);
  let [fg, bg] = [css(style.fg), css(style.bg, "bg")];
  // On a light page white text is made dark, and the default is dark. Neither suits a background.
  if (bg && style.fg === WHITE) fg = css(WHITE, "bg");
  if (style.bg === BLACK && !fg) fg = css(WHITE, "bg");
  // The program chose its colours for the desk's terminal, which may be dark where this is light.
  if (fg && !(bg || style.inverse || isRow)) fg = `oklch(from ${fg} ${READABLE} c h)`;
  if (style.inverse) [fg, bg] = [bg || "var(--screen)", fg || "var(--text)"];
  if (style.faint) fg = `color-mix(in srgb, ${fg || "var(--text)"} 65%, transparent)`;
  if (style.invisible) fg = "transparent";
  if (fg) made.style.color = fg;
  if (bg) made.style.backgroundColor = bg;
  if (style.bold) made.style.fontWeight = "bold";
  if (style.italic) made.style.fontStyle = "italic";
  if (style.underline || style.strike || style.overline) decorate(made.style, style);
  return [made];
}

/**
 * @param {CSSStyleDeclaration} declared
 * @param {Style} style
 */
function decorate(declared, { underline, strike, overline, underline_color }) {
  const lines = [underline && "underline", strike && "line-through", overline && "overline"];
  declared.textDecorationLine = lines.filter(Boolean).join(" ");
  if (underline) declared.textDecorationStyle = UNDERLINES[underline] ?? underline;
  declared.textDecorationColor = css(underline_color);
}

/**
 * The basic colours are the style sheet's. On a light page they are darker for text.
 * @param {Color | undefined} color
 */
function css(color, use = "fg") {
  if (typeof color !== "number") return color ?? "";
  if (color < 16) return `var(--${use}${color}, var(--bg${color}))`;
  const cube = color - 16;
  const levels =
    color >= 232
      ? Array(3).fill(8 + 10 * (color - 232))
      : [Math.floor(cube / 36), Math.floor(cube / 6) % 6, cube % 6].map((step) => CUBE[step]);
  return `rgb(${levels.join(" ")})`;
}
