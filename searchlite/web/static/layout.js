// Where each heading and tile of a grid lies. Tiles are square, so this needs no photo.

const GAP = 4;
const HEADING = 52;

export class Layout {
  // Each section has a count, and follows the one before.
  constructor(sections, width) {
    this.columns = Math.max(3, Math.round(width / 200));
    this.pitch = (width + GAP) / this.columns;
    this.side = this.pitch - GAP;
    this.height = 0;
    let start = 0;
    this.sections = sections.map((section) => {
      const placed = { ...section, start, top: this.height };
      start += section.count;
      this.height += HEADING + Math.ceil(section.count / this.columns) * this.pitch;
      return placed;
    });
  }

  sectionOf = (place) => this.sections.findLast(({ start }) => start <= place);
  sectionAt = (y) => this.sections.findLast(({ top }) => top <= y + 1) ?? this.sections[0];

  spot(place) {
    const { start, top } = this.sectionOf(place);
    return { x: ((place - start) % this.columns) * this.pitch, y: top + HEADING + Math.floor((place - start) / this.columns) * this.pitch };
  }

  // The first tile of the row at that height.
  placeAt(y) {
    const { start, top, count } = this.sectionAt(y);
    const row = Math.max(0, Math.floor((y - top - HEADING) / this.pitch));
    return start + Math.min(row, Math.ceil(count / this.columns) - 1) * this.columns;
  }

  // The tile a row down or, for -1, up.
  neighbour(place, rows) {
    const { x, y } = this.spot(place);
    const own = this.placeAt(y + 1);
    const { start, count } = this.sectionOf(place);
    const other = rows < 0 ? own - 1 : Math.min(own + this.columns, start + count);
    const section = this.sectionOf(other);
    if (!section || other >= section.start + section.count) return place;
    return Math.min(this.placeAt(this.spot(other).y + 1) + Math.round(x / this.pitch), section.start + section.count - 1);
  }
}
