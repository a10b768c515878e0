// Chooses a folder on the server's disk. A browser's own dialog would not tell its path.

import { act } from "./activity.js";
import { call } from "./api.js";
import { $, button, element } from "./dom.js";
import { lastName, word } from "./words.js";

let [shown, visits] = [null, 0];

export function pickFolder() {
  $("picker").showModal();
  visit(shown?.path ?? "");
}

// Whether there is such a folder.
async function visit(path) {
  const [mine, before] = [++visits, $("path").value];
  try {
    const folder = await call("GET", "disk", { parameters: [["path", path]] });
    if (mine !== visits) return false;
    shown = folder;
  } catch (error) {
    $("picked").textContent = error.message;
    return false;
  }
  const link = (path) => button(lastName(path) || path, () => visit(path), { title: path });
  if ($("path").value === before) $("path").value = shown.path;
  $("up").disabled = !shown.parent;
  $("starts").replaceChildren(...shown.starts.map(link));
  $("subfolders").replaceChildren(...shown.folders.map((path) => element("li", {}, link(path))));
  $("picked").textContent = word("holds", shown.photos);
  return true;
}

$("add-folder").onclick = pickFolder;
$("up").onclick = () => visit(shown.parent);
$("go-to").onsubmit = (event) => {
  event.preventDefault();
  visit($("path").value);
};
$("cancel").onclick = () => $("picker").close();
$("add").onclick = async () => {
  if (!(await visit($("path").value))) return;
  $("picker").close();
  act("POST", "folders", { path: shown.path });
};
