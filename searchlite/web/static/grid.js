// Draws only the tiles that are near the screen, however many there are.

import { arrange, element } from "./dom.js";
import { Layout } from "./layout.js";
import { heading, likeness, tile } from "./tiles.js";

const MARGIN = 400;
// Browsers cut an element off not far past this, so a taller grid scrolls faster instead.
const TALLEST = 12e6;
const SETTLE_MS = 30;

export class Grid {
  root = element("div", { className: "grid" });
  #drawn = new Map();
  #active = 0; // the one tile that Tab stops at
  #loading;

  constructor({ onScroll, onError, signal }) {
    Object.assign(this, { onScroll, onError });
    addEventListener("scroll", () => this.draw(), { signal, passive: true });
    addEventListener("resize", () => this.listing && this.show(this.listing, this.layout.sections, this.anchor()), { signal });
    this.root.onkeydown = (event) => this.#move(event);
    this.root.addEventListener("focusin", ({ target }) => (this.#active = target.closest(".tile").place));
  }

  show(listing, sections, anchor) {
    this.listing = listing;
    this.layout = new Layout(sections, this.root.clientWidth);
    this.root.style.height = `${Math.min(this.layout.height, TALLEST)}px`;
    this.root.style.setProperty("--side", `${this.layout.side}px`);
    if (anchor) this.#scrollTo(this.layout.spot(anchor.place).y + anchor.offset);
    this.draw();
  }

  // The photo at the top of the screen, which is the same whatever is added above it.
  anchor() {
    if (!this.listing || !this.root.isConnected || this.#top <= 0) return null;
    const place = this.layout.placeAt(this.#top);
    return { place, id: this.listing.peek(place)?.id, offset: this.#top - this.layout.spot(place).y };
  }

  jump(section) {
    this.#scrollTo(this.layout.sections[section].top);
    this.draw(0);
  }

  async reveal(place) {
    const { y } = this.layout.spot(place);
    const lowest = y + this.layout.pitch * 1.5 - (innerHeight - this.#header);
    if (y < this.#top || lowest > this.#top) this.#scrollTo(y < this.#top ? y - this.layout.pitch / 3 : lowest);
    this.#active = place;
    await this.listing.at(place).catch(this.onError);
    this.draw(0);
    if (this.#active === place) this.root.querySelector("[tabindex='0']")?.focus({ preventScroll: true });
  }

  draw(delay = SETTLE_MS) {
    if (!this.listing || !this.root.isConnected) return;
    const { layout, listing } = this;
    const [top, bottom] = [this.#top - MARGIN, this.#top + innerHeight + MARGIN];
    const [start, stop] = [layout.placeAt(top), Math.min(listing.count, layout.placeAt(bottom) + layout.columns)];
    const shift = this.#scrolled - this.#top;
    const first = layout.placeAt(this.#top + layout.pitch / 2);
    const tabStop = this.#active >= start && this.#active < stop ? this.#active : first;
    const drawn = new Map();
    const put = (key, make, x, y) => {
      const node = this.#drawn.get(key) ?? make();
      node.style.translate = `${x}px ${y + shift}px`;
      drawn.set(key, node);
      return node;
    };
    for (let place = start; place < stop; place++) {
      const [section, photo] = [layout.sectionOf(place), listing.peek(place)];
      if (place === section.start) put(`${section.title} ${section.remark}`, () => heading(section.title, section.remark), 0, section.top);
      if (!photo) continue;
      const node = put(likeness(photo), () => tile(photo), ...Object.values(layout.spot(place)));
      node.place = place;
      node.firstChild.tabIndex = place === tabStop ? 0 : -1;
    }
    // Or the server would go on making thumbnails that have been scrolled past.
    for (const [key, node] of this.#drawn) if (!drawn.has(key)) node.querySelector("img")?.removeAttribute("src");
    this.#drawn = drawn;
    arrange(this.root, [...drawn.values()]);
    this.onScroll(layout.sections.indexOf(layout.sectionAt(this.#top)));

    clearTimeout(this.#loading);
    if (Array.from({ length: stop - start }, (_, n) => listing.peek(start + n)).includes(undefined)) {
      this.#loading = setTimeout(() => listing.load(start, stop).then(() => this.draw(), this.onError), delay);
    }
  }

  #move(event) {
    const { layout, listing } = this;
    const next = {
      ArrowLeft: () => this.#active - 1,
      ArrowRight: () => this.#active + 1,
      ArrowUp: () => layout.neighbour(this.#active, -1),
      ArrowDown: () => layout.neighbour(this.#active, 1),
      Home: () => 0,
      End: () => listing.count - 1,
    }[event.key]?.();
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    this.reveal(Math.min(Math.max(next, 0), listing.count - 1));
  }

  #scrollTo(y) {
    scrollBy(0, y / (y > 0 ? this.#speed : 1) - this.#scrolled);
  }

  get #header() {
    return document.querySelector("header").offsetHeight;
  }

  get #scrolled() {
    return this.#header - this.root.getBoundingClientRect().top;
  }

  get #speed() {
    return this.layout.height > TALLEST ? (this.layout.height - innerHeight) / (TALLEST - innerHeight) : 1;
  }

  // The height in the layout that lies just under the header.
  get #top() {
    return this.#scrolled * (this.#scrolled > 0 ? this.#speed : 1);
  }
}
