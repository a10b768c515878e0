import { element } from "./dom.js";
import { emptyState, heading } from "./tiles.js";
import { Shelves } from "./view.js";
import { bytes, word } from "./words.js";

export class Duplicates extends Shelves {
  async content() {
    const groups = await this.get("duplicates");
    if (!groups.length) return () => [emptyState(word("noDuplicates"))];
    const saving = bytes(groups.reduce((sum, { freed }) => sum + freed, 0));
    return (shelf) => [heading(word("frees", saving), word("deletesNothing")), ...groups.map((group) => section(group, shelf))];
  }

  // It reads every file again, so it waits to be asked.
  async refresh() {}
}

function section({ kind, freed, photos, paths, sizes, reason, stranded }, shelf) {
  const line = (path, place) => {
    const { width, height } = photos.find((photo) => [photo.path, ...photo.copies].includes(path));
    const keep = !place && element("strong", {}, `${word("keep")} (${word(`keep_${reason}`)}) `);
    return element("li", {}, keep, `${path} (${width}×${height}, ${bytes(sizes[place])})`);
  };
  const warning = stranded.length && element("p", {}, word("stranded", stranded.join(", ")));
  return element("section", {}, heading(word(kind), word("frees", bytes(freed))), shelf(photos), element("ul", { className: "files" }, ...paths.map(line)), warning);
}
