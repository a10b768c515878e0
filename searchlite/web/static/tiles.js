import { address } from "./api.js";
import { element } from "./dom.js";
import { selection, toggle } from "./teach.js";
import { lastName, word } from "./words.js";

export function tile(photo, open) {
  const name = lastName(photo.path);
  const picture = element("img", { loading: "lazy", alt: name, src: address(`photos/${photo.id}/thumbnail`) });
  picture.onerror = () => picture.replaceWith(name);
  const tick = element("input", {
    type: "checkbox",
    ariaLabel: word("select", name),
    checked: selection.has(photo.id),
    onchange: () => toggle(photo.id, tick.checked),
  });
  const badge = photo.offline ? "offline" : ["caption", "name"].includes(photo.reason) && photo.reason;
  const made = element(
    "div",
    { className: "tile" },
    element("button", { onclick: () => (selection.size ? tick.click() : open()) }, picture),
    tick,
    badge && element("span", { className: "badge" }, word(badge)),
  );
  made.style.setProperty("--aspect", Math.min(2.2, Math.max(0.6, photo.width / photo.height)));
  return made;
}

export function section(title, remark, className = "") {
  const heading = element("h2", {}, title, remark && element("small", {}, remark));
  return element("section", { className }, heading, element("div", { className: "grid" }));
}

export function emptyState(title, ...more) {
  return element("div", { className: "empty" }, element("h2", {}, title), ...more.map((part) => element("p", {}, part)));
}
