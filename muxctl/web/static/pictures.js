// The images of a frame. Each is sent once, and is then placed and cropped here.

import { bytesOf, element } from "./dom.js";

/**
 * @typedef {[x: number, y: number, cols: number, rows: number]} Rect
 * @typedef {{id: number, area: Rect, parts: Rect[], under: boolean}} Place
 */

export class Pictures {
  element = element("div");

  /** @type {Map<number, string>} The address of each that has arrived, by its id. */
  #addresses = new Map();
  /** @type {Map<number, Uint8Array<ArrayBuffer>[]>} */
  #arriving = new Map();
  /** @type {Place[]} */
  #places = [];
  /** @type {Map<number, string>} Where each of the latest pictures was wanted. */
  #areas = new Map();

  /** @param {import("./channel.js").Message} line */
  take({ type, id, data, kept }) {
    const parts = this.#arriving.get(id) ?? [];
    this.#arriving = new Map([[id, parts]]);
    if (type === "picture_part") {
      parts.push(bytesOf(data));
      return;
    }
    this.#arriving.clear();
    this.#keepOnly(kept);
    const address = URL.createObjectURL(new Blob(parts, { type: "image/png" }));
    this.#addresses.set(id, address);
    // A video's frame may be out of date by now, and is still newer than the one that shows.
    const area = this.#areas.get(id);
    const stale = [...this.element.querySelectorAll("img")].find(
      (each) => each.dataset.area === area,
    );
    if (stale) stale.src = address;
    this.place(this.#places);
  }

  /**
   * Until a picture has arrived, the one that had its place stays there.
   * @param {Place[]} places
   */
  place(places) {
    this.#places = places;
    const unused = new Set(this.element.querySelectorAll("img"));
    const images = places.map((place) => {
      const area = `${place.area}`;
      const image = [...unused].find((each) => each.dataset.area === area) ?? newImage(area);
      const address = this.#addresses.get(place.id);
      unused.delete(image);
      if (!address) this.#areas.set(place.id, area);
      else if (image.src !== address) image.src = address;
      position(image, place);
      return image;
    });
    this.element.replaceChildren(...images);
  }

  close() {
    this.#keepOnly([]);
  }

  /** @param {number[]} kept */
  #keepOnly(kept) {
    for (const [id, address] of this.#addresses) {
      if (kept.includes(id)) continue;
      URL.revokeObjectURL(address);
      this.#addresses.delete(id);
    }
    const newest = Math.max(...kept);
    for (const id of this.#areas.keys()) if (id < newest) this.#areas.delete(id);
  }
}

/** @param {string} area */
const newImage = (area) => element("img", { alt: "An image from the program", "data-area": area });

/**
 * @param {HTMLImageElement} image
 * @param {Place} place
 */
function position({ style }, { area: [left, top, cols, rows], parts, under }) {
  /** @param {number} count */
  const across = (count) => `calc(${count} * var(--width))`;
  /** @param {number} count */
  const down = (count) => `calc(${count} * var(--height))`;
  Object.assign(style, { left: across(left), top: down(top), zIndex: under ? -1 : 0 });
  Object.assign(style, { width: across(cols), height: down(rows) });
  // One outline, which goes out from the corner to each part, around it, and back.
  const corners = parts.flatMap(([x, y, width, height]) => {
    const [near, far] = [across(x - left), across(x - left + width)];
    const [upper, lower] = [down(y - top), down(y - top + height)];
    const around = [`${near} ${upper}`, `${far} ${upper}`, `${far} ${lower}`, `${near} ${lower}`];
    return [...around, around[0], "0 0"];
  });
  style.clipPath = `polygon(${corners})`;
}
