import { address, call } from "./api.js";
import { $, element } from "./dom.js";
import { current, go } from "./route.js";
import { bytes, lastName, moment, word } from "./words.js";

let shown;

export function view(listing, place) {
  const photo = listing.photos[place];
  const mine = (shown = { listing, place, photo });
  const large = element("img", { src: address(`photos/${photo.id}/large`) });
  $("large").src = address(`photos/${photo.id}/thumbnail`);
  large.onload = () => shown === mine && $("large").replaceWith(Object.assign(large, { id: "large", alt: "" }));
  $("name").textContent = lastName(photo.path);
  $("download").href = address(`photos/${photo.id}/original`);
  $("previous").hidden = place === 0;
  $("next").hidden = place === listing.photos.length - 1 && !listing.more;
  showFacts(photo, {});
  call("GET", `photos/${photo.id}`).then((details) => shown === mine && showFacts(photo, details), () => {});
  if (!$("viewer").open) $("viewer").showModal();
}

function showFacts(photo, { captions = [], nearest_captions = [] }) {
  const facts = {
    taken: [photo.taken && moment(photo.taken, { dateStyle: "long", timeStyle: "short" })],
    camera: [photo.camera],
    size: [`${photo.width} × ${photo.height} · ${bytes(photo.size)}`],
    place: [photo.latitude !== null && `${photo.latitude.toFixed(5)}, ${photo.longitude.toFixed(5)}`],
    path: [photo.path, ...photo.copies, photo.offline && `(${word("offline")})`],
    captions,
    nearestCaptions: nearest_captions,
  };
  $("facts").replaceChildren();
  for (const [key, values] of Object.entries(facts)) {
    const rows = values.filter(Boolean).map((value) => element("dd", {}, value));
    if (rows.length) $("facts").append(element("dt", {}, word(key)), ...rows);
  }
}

async function step(by) {
  const { listing, place } = shown;
  if (place + by === listing.photos.length) await listing.load();
  if (listing.photos[place + by] && $("viewer").open) view(listing, place + by);
}

function leaveFor(changes, options) {
  $("viewer").close();
  go(changes, options);
}

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("close").onclick = () => $("viewer").close();
$("like").onclick = () => leaveFor({ like: shown.photo.id, q: "", upload: "", unlike: "" });
$("unlike").onclick = () => leaveFor({ unlike: [...current().getAll("unlike"), shown.photo.id] });
$("same-folder").onclick = () => leaveFor({ folder: shown.photo.path.replace(/[\\/][^\\/]*$/, "") }, { fresh: true });
addEventListener("keydown", ({ key, altKey }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by && !altKey && $("viewer").open) step(by);
});
addEventListener("popstate", () => $("viewer").close());
