import { call } from "./api.js";
import { $, element } from "./dom.js";
import { go } from "./route.js";
import { lastName, word } from "./words.js";

let wanted = "";

export async function suggest(q) {
  wanted = q;
  const found = q ? await call("GET", "completions", { parameters: [["q", q]] }).catch(() => []) : [];
  if (wanted !== q) return;
  const options = found.filter(({ kind, query }) => kind === "folder" || query !== q).map(option);
  $("suggestions").replaceChildren(...options);
  $("suggestions").hidden = !options.length || document.activeElement !== $("q");
  $("q").removeAttribute("aria-activedescendant");
}

function option({ kind, text, query }, place) {
  const isFolder = kind === "folder";
  const choose = () => {
    $("q").blur(); // which ends a syllable that is still being composed
    go({ q: query, ...(isFolder && { folder: text }) });
    $("q").focus();
  };
  return element(
    "li",
    { id: `suggestion-${place}`, role: "option", onclick: choose, onmousedown: (event) => event.preventDefault() },
    isFolder ? lastName(text) : text,
    element("small", {}, isFolder ? text : word(`a_${kind}`)),
  );
}

$("q").onblur = () => suggest("");
$("q").onkeydown = (event) => {
  if ($("suggestions").hidden || event.isComposing) return;
  const options = [...$("suggestions").children];
  const active = options.find((one) => one.ariaSelected === "true");
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by) {
    const next = options.at((active ? options.indexOf(active) + by : Math.min(by, 0)) % options.length);
    for (const one of options) one.ariaSelected = one === next;
    $("q").setAttribute("aria-activedescendant", next.id);
  } else if (event.key === "Enter" && active) active.click();
  else if (event.key === "Escape") suggest("");
  else return;
  event.preventDefault();
};
