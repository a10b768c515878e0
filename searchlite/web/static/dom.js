export const $ = (id) => document.getElementById(id);

// Strings become text nodes, so that no caption or file name is ever read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function notify(text, { undo = null, progress = false } = {}) {
  $("notice").hidden = false;
  $("message").textContent = text;
  $("progress").hidden = !progress;
  $("undo").hidden = !undo;
  $("undo").onclick = undo;
}

$("dismiss").onclick = () => ($("notice").hidden = true);
