// The ticked photos, and what can be done with them.

import { address, call } from "./api.js";
import { act } from "./activity.js";
import { $, element, isTyping } from "./dom.js";
import { notify, report } from "./notices.js";
import { word } from "./words.js";

export const selection = new Set();

export function toggle(id, chosen) {
  selection[chosen ? "add" : "delete"](id);
  for (const tick of document.querySelectorAll(`.tile input[value="${id}"]`)) tick.checked = chosen;
  $("teach").hidden = !selection.size;
  $("selected").textContent = word("selected", selection.size);
}

export async function download(json) {
  const archive = await call("POST", "archives", { json }).catch(report);
  if (archive?.left_out) notify(word(archive.count ? "leftOut" : "noneReachable", archive.left_out));
  if (archive?.count) element("a", { href: address(`archives/${archive.id}`), download: "" }).click();
}

function deselect() {
  for (const id of selection) toggle(id, false);
}

$("deselect").onclick = deselect;
$("zip").onclick = () => download({ photos: [...selection] });
$("teach").onsubmit = async (event) => {
  event.preventDefault();
  const json = { text: $("caption").value.trim(), photos: [...selection], train: event.submitter.id === "train" };
  deselect(); // at once, so that a second click has nothing to send
  if (!json.photos.length) return;
  const lesson = await act("POST", "lessons", json);
  if (!lesson) return json.photos.forEach((id) => toggle(id, true));
  $("caption").value = "";
  if (!lesson.photos.length && !lesson.job) notify(word("hadIt"));
};
addEventListener("keydown", (event) => {
  const elsewhere = document.querySelector("dialog[open]") || (isTyping(event) && event.target !== $("caption"));
  if (event.key === "Escape" && !event.isComposing && !elsewhere) deselect();
});
