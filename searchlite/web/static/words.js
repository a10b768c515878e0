// Words, numbers and dates in the browser's language: Korean, or else English.

import { FAILURES, WORDS } from "./phrases.js";

const language = navigator.language.startsWith("ko") ? "ko" : "en";
const side = +(language === "ko");
const DAY = { dateStyle: "medium" };

export const number = (count) => count.toLocaleString(language);
export const word = (key, filling = "") => WORDS[key][side].replace("{}", () => (typeof filling === "number" ? number(filling) : filling));
export const amount = (count) => word(count === 1 ? "amountOne" : "amount", count);
export const moment = (time, format) => new Date(time).toLocaleString(language, format);
export const monthName = (month) => (month ? moment(`${month}-15T00:00`, { year: "numeric", month: "long" }) : word("undated"));
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;
export const placeName = (photo) => [photo.place_en, photo.place][side];
export const lastName = (path) => path.split(/[\\/]/).at(-1);

export function bytes(count) {
  return count < 1e6 ? `${Math.ceil(count / 1e3)} kB` : count < 1e9 ? `${(count / 1e6).toFixed(1)} MB` : `${(count / 1e9).toFixed(2)} GB`;
}

// A period ends before its `end`, and either side may be open.
export function days([start, end]) {
  const [first, last] = [start && moment(`${start}T12:00`, DAY), end && moment(new Date(`${end}T12:00`) - 864e5, DAY)];
  return first === last ? first : `${first ?? ""} – ${last ?? ""}`;
}

// The server's own words are English, so they serve only the English page.
export function explanation({ code, detail }) {
  return FAILURES[code]?.[side] ?? (!side && typeof detail === "string" ? detail : FAILURES.unknown[side]);
}

export function translatePage() {
  document.documentElement.lang = language;
  document.body.dataset.drop = word("drop");
  for (const node of document.querySelectorAll("[data-text], [data-label]")) {
    const { text, label, hint } = node.dataset;
    if (text) node.textContent = word(text);
    if (label) node.ariaLabel = word(label);
    if (hint) node.placeholder = word(hint);
  }
}
