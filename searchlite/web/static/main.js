import { address, call } from "./api.js";
import { $, element, notify } from "./dom.js";
import { showResults } from "./results.js";
import { current, go } from "./route.js";
import { lastName, translatePage, word } from "./words.js";

const TYPING_PAUSE_MS = 120;
const FILTERS = ["folder", "after", "before", "sort"];
let folders = [];
let pause;

// A lone consonant or vowel at the end is a Korean syllable that is still being typed.
const typed = () => $("q").value.replace(/[ㄱ-ㅣ]+$/, "").trim();

function showControls() {
  const route = current();
  // Writing to the box while it is in use would break a syllable's composition.
  if (typed() !== (route.get("q") ?? "")) $("q").value = route.get("q") ?? "";
  showFolders();
  for (const key of FILTERS) if (document.activeElement !== $(key)) $(key).value = route.get(key) ?? "";
  $("sort").hidden = !["q", "like", "upload"].some((key) => route.has(key));
  $("duplicates").ariaPressed = route.has("view");
  $("chips").replaceChildren(...["upload", "like", "unlike"].flatMap((key) => route.getAll(key).map((id) => chip(key, id))));
}

function showFolders() {
  const chosen = current().get("folder");
  const choices = [...new Set([...folders, chosen])].filter(Boolean);
  $("folder").replaceChildren(
    element("option", { value: "" }, word("allFolders")),
    ...choices.map((path) => element("option", { value: path, title: path, selected: path === chosen }, lastName(path))),
  );
}

function chip(key, id) {
  const src = address(key === "upload" ? `uploads/${encodeURIComponent(id)}` : `photos/${Number(id)}/thumbnail`);
  const onclick = () => go({ [key]: current().getAll(key).filter((other) => other !== id) });
  return element("button", { onclick }, element("img", { src, alt: "" }), word(key === "unlike" ? "lessLike" : "moreLike"), " ✕");
}

async function searchBy(file) {
  try {
    const { id } = await call("POST", "uploads", { body: file });
    go({ upload: id, q: "", like: "", unlike: "" });
  } catch (error) {
    notify(error.message);
  }
}

function takeFile(event, files) {
  if (!files.length) return;
  event.preventDefault();
  searchBy(files[0]);
}

function show() {
  showControls();
  showResults();
}

$("q").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(() => go({ q: typed() }, { typing: true }), TYPING_PAUSE_MS);
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  go({ q: typed() });
};
for (const key of FILTERS) $(key).onchange = () => go({ [key]: $(key).value }, { typing: $(key).type === "date" });
$("home").onclick = () => go({}, { fresh: true });
$("duplicates").onclick = () => go({ view: current().has("view") ? "" : "duplicates" }, { fresh: true });
$("choose").onclick = () => $("file").click();
$("file").onchange = (event) => {
  takeFile(event, $("file").files);
  $("file").value = "";
};
addEventListener("paste", (event) => takeFile(event, event.clipboardData.files));
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
for (const type of ["dragleave", "drop"]) addEventListener(type, () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => takeFile(event, event.dataTransfer.files));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input:not([type=checkbox])")) return;
  event.preventDefault();
  $("q").focus();
});
addEventListener("route", show);
addEventListener("popstate", () => {
  clearTimeout(pause);
  document.activeElement.blur();
  show();
});

translatePage();
show();
call("GET", "status").then((status) => {
  folders = status.folders;
  showFolders();
}, () => {});
