"""The photos whose captions hold a query's words."""

from functools import partial

from searchlite.language.words import is_form_of, stem_of, tokens_of
from searchlite.store import words
from searchlite.store.database import Connection


def photos_with_words(connection: Connection, text: str) -> set[int]:
    found: set[int] | None = None
    for stem in map(stem_of, set(tokens_of(text))):
        forms = words.forms_in_captions(connection, stem, partial(is_form_of, stem=stem))
        holders = words.captioned_with(connection, forms)
        if not (found := holders if found is None else found & holders):
            break
    return found or set()
