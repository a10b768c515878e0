import { pictureAddress } from "./api.js";
import { element } from "./dom.js";
import { openPhoto } from "./route.js";
import { selection, toggle } from "./selection.js";
import { clock, lastName, word } from "./words.js";

export const absence = (photo) => (photo.missing ? "missing" : photo.offline ? "offline" : null);
export const reasonFor = (photo) => (photo.reason === "meaning" ? (photo.match ? "meaning" : "weakHint") : photo.reason);

// Photos with the same likeness can share a tile.
export const likeness = (photo) => [photo.id, photo.path, photo.at, reasonFor(photo), photo.line, absence(photo)].join();

export function tile(photo) {
  const name = lastName(photo.path);
  const picture = element("img", { loading: "lazy", alt: name, src: pictureAddress(photo, "thumbnail") });
  picture.onerror = () => picture.replaceWith(name);
  const tick = element("input", {
    type: "checkbox",
    tabIndex: -1,
    value: photo.id,
    ariaLabel: word("select", name),
    checked: selection.has(photo.id),
    onchange: () => toggle(photo.id, tick.checked),
  });
  const face = element("button", { onclick: ({ detail }) => (selection.size && detail ? tick.click() : openPhoto(photo.id)) }, picture);
  // Space ticks, and Enter opens.
  face.onkeyup = face.onkeydown = (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    if (event.type === "keydown") tick.click();
  };
  const why = absence(photo) ?? (["caption", "name", "writing", "place", "date"].includes(photo.reason) && photo.reason);
  const length = photo.kind === "video" && `▶ ${clock(photo.score ? photo.at : photo.duration)}`;
  return element(
    "div",
    { className: `tile ${absence(photo) ?? (photo.match === false ? "weak" : "")}` },
    face,
    tick,
    why && element("span", { className: "badge" }, why === "writing" ? `“${photo.line}”` : word(why)),
    length && element("span", { className: "badge length" }, length),
  );
}

export const heading = (title, remark) => element("h2", {}, title, remark && element("small", {}, remark));

export function emptyState(title, ...more) {
  return element("div", { className: "empty" }, element("h2", {}, title), ...more.map((part) => element("p", {}, part)));
}
