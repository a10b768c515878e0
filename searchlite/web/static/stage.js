// The picture or the video in the large view.

import { address, pictureAddress } from "./api.js";
import { $, element, pause } from "./dom.js";
import { absence } from "./tiles.js";
import { word } from "./words.js";
import { resetZoom } from "./zoom.js";

const SETTLE_MS = 120;
const LARGEST = 4096;
const NATIVE = /\.(jpe?g|png|webp|gif)$/i;
let [shown, loading] = [null, Promise.resolve()];

export function stage(photo) {
  shown = photo && { photo, sharp: false };
  resetZoom();
  $("player").onerror = $("player").onloadedmetadata = null;
  $("player").removeAttribute("src");
  $("player").load();
  $("player").hidden = true;
  if (!photo) return;
  excuse(absence(photo) && `${absence(photo)}Hint`);
  $("large").replaceWith(picture(pictureAddress(photo, "thumbnail")));
  if (absence(photo)) return;
  if (photo.kind === "video") play(photo);
  else sharpen(pictureAddress(photo, "large"));
}

function picture(src) {
  const made = element("img", { id: "large", alt: "", draggable: false, src });
  made.onerror = () => (made.hidden = true);
  return made;
}

function excuse(key) {
  $("excuse").hidden = !key;
  $("excuse").textContent = key ? word(key) : "";
}

// One at a time, and only for a photo that is stayed on: a HEIC takes the server most of a second.
function sharpen(src) {
  const [mine, settled] = [shown, pause(SETTLE_MS)];
  loading = loading.then(() => settled).then(async () => {
    if (shown !== mine) return;
    const large = picture(src);
    const came = await large.decode().then(() => true, () => false);
    if (shown === mine && came) $("large").replaceWith(large);
    else if (shown === mine && !mine.sharp) excuse("missingHint");
  });
}

function play(photo) {
  const player = $("player");
  const refuse = () => {
    player.pause();
    player.hidden = true;
    excuse("cannotPlay");
  };
  player.onerror = refuse;
  player.onloadedmetadata = () => {
    if (!player.videoWidth) return refuse(); // it knows only the sound's codec
    player.currentTime = photo.score ? photo.at : 0;
    [player.hidden, $("large").hidden] = [false, true];
    player.play().catch(() => {}); // after a reload, a browser waits for a click
  };
  player.src = address(`photos/${photo.id}/original`);
}

$("stage").addEventListener("zoom", () => {
  const { photo, sharp } = shown;
  if (sharp || absence(photo) || photo.kind === "video") return;
  shown.sharp = true;
  sharpen(NATIVE.test(photo.path) ? address(`photos/${photo.id}/original`) : pictureAddress(photo, "large", [["side", LARGEST]]));
});
