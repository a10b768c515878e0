// The view and the open photo live in the address, and the place in the view in the history's
// state, so that Back and reloading bring all three back.

import { announce } from "./dom.js";

const BURST_MS = 1500;
let lastTyped = -Infinity;

export const current = () => new URLSearchParams(location.search);
export const hasQuery = (route) => ["q", "like", "upload"].some((key) => route.has(key));
export const remember = (state) => history.replaceState({ ...history.state, ...state }, "");

// What decides the view beneath any open photo.
export function question() {
  const route = current();
  for (const key of ["token", "photo"]) route.delete(key);
  return route;
}

function changed(route, changes) {
  for (const [key, value] of Object.entries(changes)) {
    route.delete(key);
    for (const one of [value].flat().filter(Boolean)) route.append(key, one);
  }
  return route;
}

export function go(changes, { typing = false, fresh = false, replace = false } = {}) {
  const from = fresh ? new URLSearchParams({ token: current().get("token") ?? "" }) : current();
  const next = changed(from, { view: "", name: "", photo: "", ...changes });
  if (!hasQuery(next)) changed(next, { sort: "", width: "" }); // their controls are hidden
  if (`${next}` === `${current()}`) return;
  announce("leave");
  // One burst of typing is one step of history.
  const continuing = replace || (typing && performance.now() - lastTyped < BURST_MS);
  lastTyped = typing ? performance.now() : -Infinity;
  history[continuing ? "replaceState" : "pushState"](null, "", `?${next}`);
  announce("route");
}

// Stepping from photo to photo adds no history, so one Back always returns to the view.
export function openPhoto(id) {
  announce("leave");
  const next = `?${changed(current(), { photo: id })}`;
  if (current().has("photo")) history.replaceState(history.state, "", next);
  else history.pushState({ ...history.state, overView: true }, "", next);
  announce("route");
}

export function closePhoto() {
  if (!current().has("photo")) return;
  if (history.state?.overView) return history.back();
  history.replaceState(history.state, "", `?${changed(current(), { photo: "" })}`);
  announce("route");
}

history.scrollRestoration = "manual";
