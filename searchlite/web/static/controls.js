// The search box and the filters, which show the address and change it.

import { address, call } from "./api.js";
import { $, button, element } from "./dom.js";
import { report } from "./notices.js";
import { current, go, hasQuery } from "./route.js";
import { download } from "./selection.js";
import { suggest } from "./suggestions.js";
import { amount, days, lastName, monthName, word } from "./words.js";

const TYPING_PAUSE_MS = 120;
const FILTERS = ["folder", "kind", "after", "through", "sort", "width"];
let folders = [];
let pause;

// A lone consonant or vowel at the end is a Korean syllable that is still being typed.
const typed = () => $("q").value.replace(/[ㄱ-ㅣ]+$/, "").trim();

export function showControls() {
  const route = current();
  clearTimeout(pause);
  // Writing to the box while it is in use would break a syllable's composition.
  if (typed() !== (route.get("q") ?? "")) $("q").value = route.get("q") ?? "";
  showFolders();
  for (const key of FILTERS) if (document.activeElement !== $(key)) $(key).value = route.get(key) ?? "";
  $("sort").hidden = $("width").hidden = !hasQuery(route);
  $("filters").hidden = route.has("view");
  if (route.has("view")) $("summary").hidden = $("jump").hidden = true;
  for (const view of ["names", "duplicates"]) $(view).ariaPressed = route.get("view") === view;
}

export function showSummary({ id, matches, complete, months, understood }, jump) {
  const route = current();
  $("summary").hidden = false;
  $("count").textContent = matches ? amount(matches) + (complete ? "" : "+") : "";
  $("zip-all").hidden = !matches || ![...FILTERS, "q", "like", "upload"].some((key) => route.has(key));
  $("zip-all").disabled = !complete;
  $("zip-all").onclick = () => download({ listing: id });
  const pictures = ["upload", "like", "unlike"].flatMap((key) => route.getAll(key).map((id) => pictureChip(key, id)));
  $("chips").replaceChildren(...(understood?.parts ?? []).map((part) => partChip(part, understood)), ...pictures);

  const years = Map.groupBy(months.entries(), ([, [month]]) => month?.slice(0, 4) ?? "");
  const options = (own) => own.map(([value, [month]]) => element("option", { value }, monthName(month)));
  if (document.activeElement !== $("jump")) $("jump").replaceChildren(...[...years].map(([label, own]) => element("optgroup", { label }, ...options(own))));
  $("jump").hidden = months.length < 2;
  $("jump").onchange = () => jump($("jump").value);
}

export async function loadFolders() {
  const known = await call("GET", "folders").catch(() => folders);
  if (`${known}` === `${folders}` || document.activeElement === $("folder")) return;
  folders = known;
  showFolders();
}

function showFolders() {
  const chosen = current().get("folder");
  const above = [];
  const choices = [...new Set([...folders, chosen])].filter(Boolean).map((path) => {
    while (above.length && !["/", "\\"].some((slash) => path.startsWith(above.at(-1) + slash))) above.pop();
    // An outermost folder says where it is, since two may have one name.
    const place = path.slice(0, -lastName(path).length - 1);
    const name = above.length ? "\u2003".repeat(above.length) + path.slice(above.at(-1).length + 1) : `${lastName(path)} — ${place}`;
    above.push(path);
    return element("option", { value: path, title: path, selected: path === chosen }, name);
  });
  $("folder").replaceChildren(element("option", { value: "" }, word("allFolders")), ...choices);
}

function chip(text, onclick, ...before) {
  const made = button(`${text} ✕`, onclick, { className: "chip", ariaLabel: word("remove", text) });
  made.prepend(...before);
  return made;
}

function partChip({ role, text, rest }, { periods }) {
  const shown = { when: () => (periods.length === 1 ? days(periods[0]) : text), kind: () => word(text) }[role]?.() ?? text;
  return chip(shown, () => go({ q: rest }), element("small", {}, word(role)));
}

function pictureChip(key, id) {
  const src = address(key === "upload" ? `uploads/${encodeURIComponent(id)}` : `photos/${Number(id)}/thumbnail`);
  const onclick = () => go({ [key]: current().getAll(key).filter((other) => other !== id) });
  return chip(word(key === "unlike" ? "lessLike" : "moreLike"), onclick, element("img", { src, alt: "" }));
}

function takeFile(event, files) {
  if (!files.length) return;
  event.preventDefault();
  call("POST", "uploads", { body: files[0] }).then(({ id }) => go({ upload: id, q: "", like: "", unlike: "" }), report);
}

$("q").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(() => {
    go({ q: typed() }, { typing: true });
    suggest(typed());
  }, TYPING_PAUSE_MS);
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(pause);
  suggest("");
  go({ q: typed() });
};
// A year that is half typed is out of range, and waits for the rest.
for (const key of FILTERS) $(key).onchange = () => $(key).validity.valid && go({ [key]: $(key).value }, { typing: $(key).type === "date" });
$("home").onclick = () => go({}, { fresh: true });
for (const view of ["names", "duplicates"]) $(view).onclick = () => go({ view }, { fresh: true });
$("choose").onclick = () => $("file").click();
$("file").onchange = (event) => {
  takeFile(event, $("file").files);
  $("file").value = "";
};
addEventListener("paste", (event) => takeFile(event, event.clipboardData.files));
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
for (const type of ["dragleave", "drop"]) addEventListener(type, () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => takeFile(event, event.dataTransfer.files));
