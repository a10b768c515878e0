// The search lives in the address, so that Back and reloading work.

const BURST_MS = 1500;
let lastTyped = -Infinity;

export const current = () => new URLSearchParams(location.search);
export const refresh = () => dispatchEvent(new Event("route"));

export function go(changes, { typing = false, fresh = false } = {}) {
  const next = fresh ? new URLSearchParams({ token: current().get("token") ?? "" }) : current();
  for (const [key, value] of Object.entries({ view: "", ...changes })) {
    next.delete(key);
    for (const one of [value].flat().filter(Boolean)) next.append(key, one);
  }
  if (`${next}` === `${current()}`) return;
  // One burst of typing is one step of history.
  const continuing = typing && performance.now() - lastTyped < BURST_MS;
  lastTyped = typing ? performance.now() : -Infinity;
  history[continuing ? "replaceState" : "pushState"](null, "", `?${next}`);
  refresh();
}
