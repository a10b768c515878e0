// The panels at the foot of the page: those for what the server is doing, and one passing remark.

import { $, arrange, button, element } from "./dom.js";
import { word } from "./words.js";

const REMARK_MS = 8000;
const FINISHED_MS = 30000;
let [standing, remark, panels, fading] = [[], null, new Map()];

// Each notice has a key and a text, and may have actions, a way to dismiss it, and progress.
// One that `fades` dismisses itself.
export function showNotices(notices = standing) {
  standing = notices;
  const drawn = new Map();
  for (const notice of [...standing, remark].filter(Boolean)) {
    const key = [notice.key, ...Object.keys(notice.actions ?? {}), !notice.progress, notice.fades].join();
    const panel = panels.get(key) ?? panelFor(notice);
    if (panel.firstChild.textContent !== notice.text) panel.firstChild.textContent = notice.text;
    const bar = panel.querySelector("progress");
    if (notice.progress?.total) bar.value = notice.progress.done / notice.progress.total;
    else bar?.removeAttribute("value");
    drawn.set(key, panel);
  }
  panels = drawn;
  arrange($("notices"), [...drawn.values()]);
}

export function notify(text) {
  clearTimeout(fading);
  remark = text && { key: "remark", text, dismiss: () => notify(null) };
  if (text) fading = setTimeout(notify, REMARK_MS, null);
  showNotices();
}

// What stops every request has a standing notice already.
export const report = (error) => void (standing.some(({ text }) => text === error.message) || notify(error.message));

function panelFor({ actions = {}, dismiss, progress, fades }) {
  if (fades) setTimeout(dismiss, FINISHED_MS);
  // A second click would act on what the first has already changed.
  const once = (action) => async ({ currentTarget: own }) => {
    own.disabled = true;
    await action();
    own.disabled = false;
  };
  return element(
    "div",
    { className: "panel" },
    element("span"),
    progress && element("progress"),
    ...Object.entries(actions).map(([name, action]) => button(word(name), once(action))),
    dismiss && button("✕", dismiss, { className: "quiet", ariaLabel: word("close") }),
  );
}
