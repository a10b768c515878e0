// Zooming, panning and swiping in the large view.

import { $ } from "./dom.js";

const SWIPE = 60;
const MOST = 24;
const pointers = new Map();
let [scale, x, y, travel] = [1, 0, 0, 0];

export function resetZoom() {
  [scale, x, y] = [1, 0, 0];
  apply();
}

// About a point on the screen, which stays where it is.
export function zoomBy(factor, point) {
  const box = $("stage").getBoundingClientRect();
  const [across, down] = point ? [point.clientX - box.left - box.width / 2, point.clientY - box.top - box.height / 2] : [0, 0];
  const by = Math.min(Math.max(scale * factor, 1), MOST) / scale;
  [scale, x, y] = [scale * by, across + (x - across) * by, down + (y - down) * by];
  apply();
  if (scale > 1) $("stage").dispatchEvent(new Event("zoom"));
}

function apply() {
  const within = (value, length) => Math.min(Math.max(value, (length * (1 - scale)) / 2), (length * (scale - 1)) / 2);
  [x, y] = [within(x, $("stage").clientWidth), within(y, $("stage").clientHeight)];
  $("stage").style.setProperty("--view", `translate(${x}px, ${y}px) scale(${scale})`);
}

const onPicture = ({ target }) => target.id === "large";
const spread = ([a, b]) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

$("stage").addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event);
});
$("stage").ondblclick = (event) => onPicture(event) && (scale > 1 ? resetZoom() : zoomBy(3, event));
$("stage").onpointerdown = (event) => {
  if (event.target.matches("button")) return;
  travel = pointers.size ? NaN : 0; // a pinch is no swipe
  pointers.set(event.pointerId, event);
};
addEventListener("pointermove", (event) => {
  const [last, before] = [pointers.get(event.pointerId), [...pointers.values()]];
  if (!last) return;
  pointers.set(event.pointerId, event);
  if (pointers.size === 2) zoomBy(spread([...pointers.values()]) / spread(before), event);
  [x, y] = [x + (event.clientX - last.clientX) / pointers.size, y + (event.clientY - last.clientY) / pointers.size];
  travel += event.clientX - last.clientX;
  apply();
});
addEventListener("pointerup", ({ pointerId }) => {
  if (pointers.delete(pointerId) && scale === 1 && Math.abs(travel) > SWIPE) {
    $("stage").dispatchEvent(new CustomEvent("swipe", { detail: -Math.sign(travel) }));
  }
});
addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
