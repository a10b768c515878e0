// The view of a search or, with nothing to look for, of all the photos by month.

import { showSummary } from "./controls.js";
import { $, button } from "./dom.js";
import { Grid } from "./grid.js";
import { Listing } from "./listing.js";
import { pickFolder } from "./picker.js";
import { current } from "./route.js";
import { emptyState } from "./tiles.js";
import { View } from "./view.js";
import { amount, monthName, word } from "./words.js";

// So many come quickly, and the rest are counted while they are looked at.
const FIRST = 120;

export class Results extends View {
  #loads = 0;
  grid = new Grid({
    signal: this.stop.signal,
    onScroll: (section) => document.activeElement !== $("jump") && ($("jump").value = Math.min(section, $("jump").length - 1)),
    onError: (error) => (error.code === "expired" ? this.refresh() : this.fail(error)),
  });

  async load(anchor) {
    const isFirst = !this.isShown && !anchor && !current().has("photo");
    await this.#show(anchor, isFirst ? FIRST : null);
    if (!this.listing.complete) this.refresh();
  }

  async #show(anchor, k) {
    const [mine, wasShown] = [++this.#loads, this.isShown];
    const find = [anchor?.id, Number(current().get("photo"))].filter(Boolean);
    const listing = await Listing.open(this.question, { k, find, signal: this.stop.signal });
    const placeIn = (anchor) => Math.min(listing.placeOf(anchor.id) ?? anchor.place, listing.count - 1);
    const near = anchor ? placeIn(anchor) : 0;
    await listing.load(near - 30, near + 60);
    if (mine !== this.#loads && this.listing) return;
    if (wasShown) anchor = this.place(); // it may have been scrolled meanwhile
    this.listing = listing;
    this.fill(...[!listing.matches && this.#nothing(listing), listing.count && this.grid.root].filter(Boolean));
    showSummary(listing, (section) => this.grid.jump(section));
    if (!wasShown) scrollTo(0, 0);
    if (listing.count) this.grid.show(listing, sectionsOf(listing), anchor && { ...anchor, place: placeIn(anchor) });
  }

  #nothing({ understood }) {
    if (this.question.size) return emptyState(word("noMatch"), word(understood?.empty ? `none_${understood.empty}` : "noMatchHint"));
    return emptyState(word("empty"), word("emptyHint"), button(word("chooseFolder"), pickFolder, { className: "primary" }));
  }

  place = () => this.grid.anchor();
  placeOf = (id) => this.listing?.placeOf(id);
  photoAt = (place) => this.listing.at(place);
  reveal = (place) => this.grid.reveal(place);

  get count() {
    return this.listing?.count ?? 0;
  }
}

function sectionsOf({ months, matches, count, complete }) {
  const dated = months.map(([month, count]) => ({ title: monthName(month), remark: complete && amount(count), count }));
  const sections = dated.length ? dated : [{ title: word("matches"), count: matches }];
  return [...sections, { title: word("weak"), remark: word("weakHint"), count: count - matches }].filter(({ count }) => count);
}
