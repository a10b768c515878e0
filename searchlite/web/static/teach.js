import { call } from "./api.js";
import { $, notify } from "./dom.js";
import { current, go, refresh } from "./route.js";
import { word } from "./words.js";

const POLL_MS = 200;

export const selection = new Set();

export function toggle(id, chosen) {
  selection[chosen ? "add" : "delete"](id);
  $("teach").hidden = !selection.size;
  $("selected").textContent = word("selected", selection.size);
}

function deselect() {
  for (const id of selection) toggle(id, false);
  for (const tick of document.querySelectorAll(".tile :checked")) tick.checked = false;
}

async function train(text) {
  let state = await call("POST", "training");
  while (state.running) {
    notify(word("training", text), { progress: true });
    if (state.total) $("progress").value = state.done / state.total;
    else $("progress").removeAttribute("value");
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    state = await call("GET", "training");
  }
  if (state.error) throw new Error(state.error);
  return state;
}

async function teach(text, learn) {
  const photos = await call("POST", "captions", { json: { text, photos: [...selection] } });
  deselect();
  $("caption").value = "";
  const state = learn && (await train(text));
  async function undo() {
    if (state) await call("PUT", "heads", { json: { version: state.previous } });
    if (photos.length) await call("DELETE", "captions", { json: { text, photos } });
    notify(word("undone"));
    refresh();
  }
  notify(word(!state ? "saved" : state.switched_on ? "learned" : "notBetter", text), { undo: () => undo().catch(report) });
  if (state && current().get("q") !== text) go({ q: text }, { fresh: true });
  else refresh();
}

const report = (error) => notify(error.message);

$("deselect").onclick = deselect;
$("teach").onsubmit = (event) => {
  event.preventDefault();
  teach($("caption").value.trim(), event.submitter.id === "train").catch(report);
};
addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && !$("viewer").open && deselect());
