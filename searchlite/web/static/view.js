// What fills the page beneath the controls. Each question has a view of its own, so that a late
// reply has nowhere to land.

import { call } from "./api.js";
import { $, button, element } from "./dom.js";
import { notify } from "./notices.js";
import { emptyState, tile } from "./tiles.js";
import { word } from "./words.js";

export class View {
  stop = new AbortController();
  isShown = false;

  constructor(question) {
    this.question = question;
  }

  get(path, parameters) {
    return call("GET", path, { parameters, signal: this.stop.signal });
  }

  // `place` is what `place` gave when this view was last left.
  async start(place) {
    $("results").ariaBusy = "true";
    try {
      await this.load(place);
    } catch (error) {
      if (this.stop.signal.aborted) return;
      $("summary").hidden = $("jump").hidden = true;
      this.fill(emptyState(word("failed"), error.message, button(word("retry"), () => this.start(place))));
    }
  }

  // The library has changed.
  async refresh() {
    if (this.isShown) await this.load(this.place()).catch((error) => this.fail(error));
  }

  fail(error) {
    if (!this.stop.signal.aborted) notify(error.message);
  }

  fill(...children) {
    this.stop.signal.throwIfAborted();
    this.isShown = true;
    $("results").ariaBusy = "false";
    if (children.length !== 1 || $("results").firstChild !== children[0]) $("results").replaceChildren(...children);
  }
}

const buttonsByShelf = () => [...document.querySelectorAll(".shelf")].map((shelf) => [...shelf.querySelectorAll("button")]);

// A view of few enough photos to draw them all.
export class Shelves extends View {
  photos = [];

  async load(place) {
    const [photos, children] = [[], await this.content()];
    const drawn = children((own, under = () => null) => {
      photos.push(...own);
      return element("div", { className: "shelf" }, ...own.map((photo) => element("div", {}, tile(photo), under(photo))));
    });
    // Whoever is working through a shelf by keyboard goes on with the photo that moves up.
    const focused = buttonsByShelf().flatMap((own, shelf) => (own.includes(document.activeElement) ? [shelf, own.indexOf(document.activeElement)] : []));
    this.fill(...drawn.filter(Boolean));
    buttonsByShelf()[focused[0]]?.[focused[1]]?.focus({ preventScroll: true });
    this.photos = photos;
    scrollTo(0, place?.y ?? 0);
  }

  place = () => ({ y: scrollY });
  photoAt = async (place) => this.photos[place];
  reveal = (place) => $("results").querySelectorAll(".shelf .tile > button")[place]?.focus();

  placeOf(id) {
    const place = this.photos.findIndex((photo) => photo.id === id);
    return place < 0 ? undefined : place;
  }

  get count() {
    return this.photos.length;
  }
}
