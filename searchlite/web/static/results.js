import { call } from "./api.js";
import { $, element, notify } from "./dom.js";
import { current, refresh } from "./route.js";
import { emptyState, section, tile } from "./tiles.js";
import { view } from "./viewer.js";
import { bytes, moment, word } from "./words.js";

const POLL_MS = 3000;
let listing;

// Each search has a listing of its own, so that a late reply has nowhere to land.
class Listing {
  photos = [];
  more = true;
  sections = new Map();
  stop = new AbortController();
  route = current();

  constructor() {
    this.route.delete("token");
  }

  load() {
    if (!this.more) return Promise.resolve();
    this.loading ??= (this.route.has("view") ? this.loadDuplicates() : this.loadPage())
      .catch((error) => this.fail(error))
      .finally(() => (this.loading = null));
    return this.loading;
  }

  async get(path, parameters) {
    const reply = await call("GET", path, { parameters, signal: this.stop.signal });
    this.stop.signal.throwIfAborted();
    if (!this.photos.length) this.clear();
    return reply;
  }

  clear() {
    $("results").replaceChildren();
    $("results").ariaBusy = "false";
    scrollTo(0, 0);
  }

  async loadPage() {
    const first = !this.photos.length;
    const { results, more } = await this.get("search", [...this.route, ["offset", this.photos.length]]);
    this.more = more;
    for (const photo of results) this.add(photo, this.sectionFor(photo));
    if (first && !results.some((photo) => photo.match !== false)) this.explainNothing();
    // Observing again reports at once if the end is still in sight.
    watcher.unobserve($("end"));
    watcher.observe($("end"));
  }

  async loadDuplicates() {
    const groups = await this.get("duplicates");
    this.more = false;
    if (!groups.length) $("results").append(emptyState(word("noDuplicates")));
    for (const { kind, freed, photos } of groups) {
      const block = section(word(kind), word("frees", bytes(freed)));
      const names = photos.flatMap(({ path, copies, width, height, size }) =>
        [path, ...copies].map((name) => `${name} (${width}×${height}, ${bytes(size)})`),
      );
      for (const photo of photos) this.add(photo, block);
      const lines = names.map((name, place) => element("li", {}, !place && element("strong", {}, `${word("keep")} `), name));
      block.append(element("ul", { className: "files" }, ...lines));
      $("results").append(block);
    }
  }

  sectionFor(photo) {
    const weak = photo.match === false;
    const month = photo.taken ? moment(photo.taken, { year: "numeric", month: "long" }) : word("undated");
    const title = weak ? word("weak") : photo.match && !this.route.has("sort") ? word("matches") : month;
    if (!this.sections.has(title)) {
      this.sections.set(title, weak ? section(title, word("weakHint"), "weak") : section(title));
      $("results").insertBefore(this.sections.get(title), $("results").querySelector(".weak"));
    }
    return this.sections.get(title);
  }

  add(photo, block) {
    // In the order shown, in which a later match comes before the weak ones.
    const firstWeak = photo.match ? this.photos.findIndex((other) => other.match === false) : -1;
    this.photos.splice(firstWeak < 0 ? this.photos.length : firstWeak, 0, photo);
    block.querySelector(".grid").append(tile(photo, () => view(this, this.photos.indexOf(photo))));
  }

  explainNothing() {
    if (this.route.size) return $("results").prepend(emptyState(word("noMatch"), word("noMatchHint")));
    $("results").append(emptyState(word("empty"), word("emptyHint"), element("code", {}, "searchlite ingest ./photos")));
    setTimeout(() => listing === this && refresh(), POLL_MS);
  }

  fail(error) {
    if (this.stop.signal.aborted) return;
    if (this.photos.length) return notify(error.message);
    this.more = false;
    this.clear();
    $("results").append(emptyState(word("failed"), error.message, element("button", { onclick: refresh }, word("retry"))));
  }
}

const watcher = new IntersectionObserver(([end]) => end.isIntersecting && listing.load(), { rootMargin: "900px" });

export function showResults() {
  listing?.stop.abort();
  listing = new Listing();
  $("results").ariaBusy = "true";
  listing.load();
}
