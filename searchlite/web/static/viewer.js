// The large view of the photo that the address names.

import { act } from "./activity.js";
import { address, call } from "./api.js";
import { $, button, element, isTyping, pause } from "./dom.js";
import { report } from "./notices.js";
import { closePhoto, current, go, openPhoto } from "./route.js";
import { stage } from "./stage.js";
import { absence, reasonFor } from "./tiles.js";
import { bytes, clock, lastName, moment, placeName, word } from "./words.js";
import { zoomBy } from "./zoom.js";

const SETTLE_MS = 120;
const GUESSED = ["name", "folder", "file"];
let shown = null;
let stepping = Promise.resolve();

export async function showViewer(view) {
  const id = Number(current().get("photo"));
  if (!id) return hide(view);
  // It may have left the view, as when it has been rejected.
  const place = view.placeOf(id);
  const listed = place === undefined ? null : await view.photoAt(place).catch(() => null);
  const photo = listed ?? (await call("GET", `photos/${id}`).catch(report))?.photo;
  if (id !== Number(current().get("photo"))) return;
  if (!photo) return closePhoto();
  const before = shown?.photo.id === id && shown;
  shown = { view, photo, place: place ?? before.place, isListed: Boolean(listed), details: before.details ?? {} };
  if (!$("viewer").open) {
    $("viewer").showModal();
    $("about").append($("notices")); // or they would lie under the dialog
  }
  if (!before) $("description").value = "";
  if (!before || absence(before.photo) !== absence(photo)) stage(photo);
  describe(shown);
  const mine = shown;
  await pause(SETTLE_MS);
  if (shown === mine) mine.details = await call("GET", `photos/${id}`).catch(() => ({}));
  if (shown === mine) describe(mine);
}

function hide(view) {
  if (!shown) return;
  const last = shown;
  shown = null;
  stage(null);
  $("viewer").close();
  document.querySelector("footer").append($("notices"));
  if (last.view === view && last.place !== undefined && view.count) view.reveal(Math.min(last.place, view.count - 1));
}

function describe({ view, photo, place, details: { captions = [], nearest_captions = [] } }) {
  const q = current().get("q");
  $("name").textContent = lastName(photo.path);
  $("download").href = address(`photos/${photo.id}/original`);
  $("download").hidden = Boolean(absence(photo));
  $("reject").hidden = !q || !photo.score || view.listing?.understood?.changed;
  $("reject").textContent = word("notThis", q);
  $("previous").hidden = !place;
  $("next").hidden = !(place < view.count - 1);

  const isGuess = GUESSED.includes(photo.taken_from);
  const format = photo.taken_from === "folder" ? { dateStyle: "long" } : { dateStyle: "long", timeStyle: "short" };
  const removal = (text) => button("✕", () => act("DELETE", "captions", { text, photos: [photo.id] }), { className: "quiet", ariaLabel: word("remove", text) });
  const facts = {
    why: [photo.reason && photo.reason !== "filter" && word(`why_${reasonFor(photo)}`), photo.line && `“${photo.line}”`],
    taken: [photo.taken && [moment(photo.taken, format), isGuess && element("mark", {}, word(`guessed_${photo.taken_from}`))]],
    where: [placeName(photo), photo.latitude !== null && `${photo.latitude.toFixed(5)}, ${photo.longitude.toFixed(5)}`],
    camera: [photo.camera],
    size: [[`${photo.width} × ${photo.height}`, photo.duration && clock(photo.duration), bytes(photo.size)].filter(Boolean).join(" · ")],
    path: [photo.path, ...photo.copies],
    captions: captions.map((text) => [text, removal(text)]),
    nearestCaptions: nearest_captions,
  };
  $("facts").replaceChildren();
  for (const [key, values] of Object.entries(facts)) {
    const rows = values.filter(Boolean).map((value) => element("dd", {}, ...[value].flat()));
    if (rows.length) $("facts").append(element("dt", {}, word(key)), ...rows);
  }
}

// In turn, so that each of several quick presses counts.
function step(by) {
  stepping = stepping.then(async () => {
    if (shown?.place === undefined) return;
    const { view, place, isListed } = shown;
    const from = view.placeOf(Number(current().get("photo"))) ?? (isListed || by < 0 ? place : place - 1);
    for (let next = from + by; next >= 0 && next < view.count; next += by) {
      const photo = await view.photoAt(next);
      if (photo) return shown && openPhoto(photo.id);
    }
  }).catch(report);
}

const teach = (text, verdict) => act("POST", "lessons", { text, verdict, photos: [shown.photo.id], train: false });

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("stage").addEventListener("swipe", ({ detail }) => $("player").hidden && step(detail));
$("close").onclick = () => $("viewer").close();
$("viewer").onclose = () => shown && !$("viewer").open && closePhoto();
$("like").onclick = () => go({ like: shown.photo.id, q: "", upload: "", unlike: "" });
$("unlike").onclick = () => go({ unlike: [...current().getAll("unlike"), shown.photo.id] });
$("same-folder").onclick = () => go({ folder: shown.photo.path.replace(/[\\/][^\\/]*$/, "") }, { fresh: true });
$("reject").onclick = () => teach(current().get("q"), "no");
$("describe").onsubmit = async (event) => {
  event.preventDefault();
  if (await teach($("description").value.trim(), "yes")) $("description").value = "";
};
addEventListener("keydown", (event) => {
  if (!shown || event.altKey || event.ctrlKey || event.metaKey || isTyping(event) || event.target === $("player")) return;
  const keys = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), "+": () => zoomBy(1.5), "=": () => zoomBy(1.5), "-": () => zoomBy(1 / 1.5) };
  keys[event.key]?.();
});
