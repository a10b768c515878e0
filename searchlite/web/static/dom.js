export const $ = (id) => document.getElementById(id);

// Strings become text nodes, so that no caption or file name is ever read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);

// Like replaceChildren, but those that stay are not moved, and so keep their focus.
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, place) => parent.children[place] === child || parent.insertBefore(child, parent.children[place] ?? null));
}

export const isTyping = ({ target }) => target.matches?.("input:not([type=checkbox]), select");
export const announce = (name) => dispatchEvent(new Event(name));
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
