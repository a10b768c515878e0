// Shows the view that the address asks for, and keeps it in step with the library.

import { keepPolling, poll } from "./activity.js";
import { loadFolders, showControls } from "./controls.js";
import { $, isTyping, pause } from "./dom.js";
import { Duplicates } from "./duplicates.js";
import { Names, Review } from "./names.js";
import { Results } from "./results.js";
import { current, question, remember } from "./route.js";
import { showViewer } from "./viewer.js";
import { translatePage } from "./words.js";

// While an ingest runs, the view rests this many times as long as its refresh took.
const REST = 4;
const SCROLL_PAUSE_MS = 150;
let [view, ready, scrolling] = [];
let [isStale, isRefreshing] = [false, false];

async function show() {
  showControls();
  const asked = question();
  if (`${asked}` !== `${view?.question ?? null}`) {
    view?.stop.abort();
    const Kind = { names: asked.has("name") ? Review : Names, duplicates: Duplicates }[asked.get("view")] ?? Results;
    view = new Kind(asked);
    ready = view.start(history.state?.place);
  }
  const mine = view;
  if (current().has("photo")) await ready;
  if (mine === view) showViewer(view);
}

async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  for (isRefreshing = true; isStale; ) {
    isStale = false;
    await ready;
    const began = performance.now();
    await Promise.all([view.refresh(), loadFolders()]);
    if (current().has("photo")) showViewer(view);
    await pause(REST * (performance.now() - began));
  }
  isRefreshing = false;
}

function rememberPlace() {
  clearTimeout(scrolling);
  if (view?.isShown && `${question()}` === `${view.question}`) remember({ place: view.place() });
}

addEventListener("route", show);
addEventListener("revision", refresh);
for (const type of ["leave", "beforeunload"]) addEventListener(type, rememberPlace);
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(rememberPlace, SCROLL_PAUSE_MS);
});
addEventListener("popstate", () => {
  if (isTyping({ target: document.activeElement })) document.activeElement.blur();
  show();
});
addEventListener("keydown", (event) => {
  const inEmptyBox = event.target === $("q") && !$("q").value;
  if (event.key !== "/" || (isTyping(event) && !inEmptyBox)) return;
  event.preventDefault();
  $("q").focus();
});

translatePage();
await poll(); // first, so that no change slips in between the view and the revision that it shows
show();
loadFolders();
keepPolling();
