// The list of names, and the view of one, in which its next candidates are confirmed or rejected.

import { act } from "./activity.js";
import { pictureAddress } from "./api.js";
import { $, button, element } from "./dom.js";
import { go } from "./route.js";
import { emptyState, heading } from "./tiles.js";
import { Shelves } from "./view.js";
import { amount, word } from "./words.js";

const bar = (...children) => element("div", { className: "bar wrapping" }, ...children);
const trainButton = () => button(word("trainChanges"), () => act("POST", "lessons", {}), { className: "primary" });

export class Names extends Shelves {
  async content() {
    const { names, behind } = await this.get("names");
    const card = ({ text, photos, photo_id, learned }) =>
      element(
        "button",
        { className: "card", onclick: () => go({ view: "names", name: text }) },
        element("img", { loading: "lazy", alt: "", src: pictureAddress({ id: photo_id }, "thumbnail") }),
        element("strong", {}, text),
        element("small", {}, amount(photos), learned && ` · ${word("isLearned")}`),
      );
    if (!names.length) return () => [emptyState(word("noNames"), word("teachHint"), button(word("choosePhotos"), () => go({}, { fresh: true })))];
    return () => [
      heading(word("names"), word("teachHint")),
      behind && bar(trainButton()),
      element("div", { className: "shelf" }, ...names.map(card)),
    ];
  }
}

export class Review extends Shelves {
  text = this.question.get("name");

  async content() {
    const { text } = this;
    const [{ photos, candidates, rejected }, { names, behind }] = await Promise.all([this.get("names/review", [["text", text]]), this.get("names")]);
    this.others = names.map((name) => name.text).filter((name) => name !== text);
    const judge = (label, verdict, { id }) => button(word(label), () => act("POST", "lessons", { text, verdict, photos: [id], train: false }));
    const takeOff = (label, { id }) => button(word(label), () => act("DELETE", "captions", { text, photos: [id] }));
    return (shelf) => [
      element("h1", {}, text),
      bar(button(word("searchFor"), () => go({ q: text }, { fresh: true })), this.#renaming(), button(word("removeName"), () => this.#remove()), behind && trainButton()),
      heading(word("itsPhotos"), amount(photos.length)),
      shelf(photos, (photo) => bar(takeOff("takeOff", photo))),
      candidates.length && heading(word("candidates", text)),
      shelf(candidates, (photo) => bar(judge("yes", "yes", photo), judge("no", "no", photo))),
      rejected.length && heading(word("rejections")),
      shelf(rejected, (photo) => bar(takeOff("takeBack", photo))),
    ];
  }

  // Drawing it again would lose what is being typed.
  async refresh() {
    if (document.activeElement !== $("new-name")) await super.refresh();
  }

  #renaming() {
    const input = element("input", { id: "new-name", value: this.text, ariaLabel: word("newName"), required: true, autocomplete: "off" });
    const onsubmit = async (event) => {
      event.preventDefault();
      const name = input.value.trim();
      if (!name || (this.others.includes(name) && !confirm(word("mergeSure", name)))) return;
      if (await act("PATCH", "names", { text: this.text, new: name })) go({ view: "names", name }, { replace: true });
    };
    return element("form", { className: "bar", onsubmit }, input, element("button", {}, word("rename")));
  }

  async #remove() {
    if (!confirm(word("removeSure", this.text))) return;
    if ((await act("DELETE", "names", { text: this.text })) !== undefined) go({ view: "names" }, { replace: true });
  }
}
