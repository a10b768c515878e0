// Results that the server has fixed, so that paging neither repeats nor misses a photo while the
// library changes. Only the pages near the one in use are held.

import { call } from "./api.js";

const PAGE = 60;
const PAGES_HELD = 12;

export class Listing {
  #pages = new Map();

  static async open(question, { k, find, signal }) {
    const parameters = [...question, ...(k ? [["k", k]] : []), ...find.map((id) => ["find", id])];
    return Object.assign(new Listing(), await call("GET", "listings", { parameters, signal }));
  }

  // Undefined until its page has come, and null if it has left the library.
  peek(place) {
    return this.#pages.get(Math.floor(place / PAGE))?.photos?.[place % PAGE];
  }

  placeOf(id) {
    for (const [number, { photos }] of this.#pages) {
      const within = photos?.findIndex((photo) => photo?.id === id) ?? -1;
      if (within >= 0) return number * PAGE + within;
    }
    return this.places[id];
  }

  async at(place) {
    await this.load(place, place + 1);
    return this.peek(place);
  }

  load(start, stop) {
    const loads = [];
    for (let number = Math.floor(Math.max(0, start) / PAGE); number * PAGE < Math.min(stop, this.count); number++) {
      const page = this.#pages.get(number) ?? this.#fetch(number);
      this.#pages.delete(number);
      this.#pages.set(number, page);
      loads.push(page.loading);
    }
    for (const number of [...this.#pages.keys()].slice(0, -Math.max(PAGES_HELD, loads.length))) this.#pages.delete(number);
    return Promise.all(loads);
  }

  #fetch(number) {
    const page = {};
    page.loading = call("GET", `listings/${this.id}`, { parameters: [["offset", number * PAGE], ["k", PAGE]] }).then(
      (photos) => (page.photos = photos),
      (error) => {
        this.#pages.delete(number);
        throw error;
      },
    );
    return page;
  }
}
