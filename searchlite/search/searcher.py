"""Ranks a library's photos for a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal

import numpy as np
from sqlalchemy import ColumnElement, Connection

from searchlite.captions.words import is_form_of, stem_of, words_of
from searchlite.errors import UsageError
from searchlite.model.language import language_of
from searchlite.progress import Progress
from searchlite.resources import Resources
from searchlite.search.cutoff import MANY_ANSWERS, MANY_PHOTOS, Cutoff
from searchlite.search.filters import Filter
from searchlite.search.hits import Hit, describe
from searchlite.search.query import Embedded, Query, embed, terms_of
from searchlite.search.ranking import Ranked, Ranker
from searchlite.search.views import Views
from searchlite.store import captions, files, schema, settings
from searchlite.store.clauses import among
from searchlite.store.heads import Heads, through
from searchlite.store.settings import StoredModel
from searchlite.vectors import Floats, unit

Sort = Literal["score", "date"]

# Usual scores differ by about this between photos, so a lower-ranked photo can still match.
_SCORE_SLACK = 0.02
_EVERYTHING = 2**31


@dataclass(frozen=True)
class Options:
    k: int | None
    where: Filter | None
    matches: bool
    sort: Sort
    base: bool


class Searcher:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.views = Views(resources)

    def search_many(self, queries: Sequence[Query], options: Options) -> list[list[Hit]]:
        if options.k is not None and options.k < 1:
            raise UsageError(f"k is {options.k}. Ask for at least one result.")
        if options.sort not in ("score", "date"):
            raise UsageError(f"There is no order {options.sort!r}. Use 'score' or 'date'.")
        all_terms = [terms_of(query) for query in queries]
        condition = options.where.condition() if options.where else None
        with self._resources.database.reading() as connection:
            model = settings.model(connection)
            if model is None or not files.any_present(connection):
                return [[] for _ in queries]
            heads = Heads() if options.base else self.views.active_heads(connection, model)
            texts = [t.subject for terms in all_terms for t in terms if isinstance(t.subject, str)]
            vectors = self._text_vectors(model, heads, texts, options.base) if texts else {}
            return [
                self._search(
                    connection,
                    model,
                    heads,
                    [
                        Embedded(term.weight, vectors[term.subject], term.subject)
                        if isinstance(term.subject, str)
                        else embed(self._resources, connection, model, term)
                        for term in terms
                    ],
                    condition,
                    options,
                )
                for terms in all_terms
            ]

    def _text_vectors(
        self, model: StoredModel, heads: Heads, texts: list[str], plain: bool
    ) -> dict[str, Floats]:
        self.views.preload(model, heads)
        encoder = self._resources.encoder(model)
        if "ko" not in encoder.references.languages and any(
            language_of(t)[0] == "ko" for t in texts
        ):
            warning = f"{model.name} does not read Korean. `searchlite models` lists some that do."
            self._resources.progress(Progress(warning))
        rows = encoder.embed_texts(texts, self._resources.progress)
        return dict(
            zip(texts, rows if plain else encoder.references.correct(texts, rows), strict=True)
        )

    def _search(
        self,
        connection: Connection,
        model: StoredModel,
        heads: Heads,
        terms: list[Embedded],
        condition: ColumnElement[bool] | None,
        options: Options,
    ) -> list[Hit]:
        by_photo = all(term.text is None for term in terms)
        index = self.views.index(model, heads, by_photo)
        left_out = [term.photo_id for term in terms if term.photo_id]
        ranker = Ranker(connection, model, index, combined(terms, heads, index.head), left_out)
        references = None if by_photo else self._resources.encoder(model).references
        cutoff = Cutoff(terms, heads, references)

        # All the matches are needed to find the newest of them.
        k = _EVERYTHING if options.matches and options.sort == "date" else options.k or _EVERYTHING
        ranked = ranker.best(MANY_ANSWERS if options.matches else max(k, MANY_ANSWERS), condition)
        margins = cutoff.margins(ranked.vectors)
        line = cutoff.line(margins, files.count_eligible(connection, condition, MANY_PHOTOS))
        if options.matches:
            ranked = _all_matches(ranker, cutoff, line, condition)
        ranked = ranked[:k]
        verdicts = [True] * len(ranked) if options.matches else (margins[:k] > line).tolist()
        rows = {}
        if not options.base and (worded := _photos_with_words(connection, terms)):
            among_them = among(schema.files.c.photo_id, worded)
            first = ranker.best(k, among_them if condition is None else among_them & condition)
            rows = {id: (score, True, "caption") for id, score in _items(first)}
        for (id, score), verdict in zip(_items(ranked), verdicts, strict=True):
            rows.setdefault(id, (score, verdict, "meaning"))

        chosen = list(rows)[:k]
        photos = describe(connection, chosen, condition)
        hits = [Hit(*vars(photos[id]).values(), *rows[id]) for id in chosen]  # type: ignore[call-arg]
        if options.sort == "date":
            hits.sort(key=lambda hit: hit.taken or datetime.min, reverse=True)
        return hits[: options.k]


def combined(terms: Sequence[Embedded], heads: Heads, photo_head: Floats | None) -> Floats:
    parts = [
        through(photo_head, t.vector) if t.text is None else heads.texts(t.vector) for t in terms
    ]
    weights = np.array([term.weight for term in terms], float)
    total = (weights / np.abs(weights).max()) @ np.array(parts)
    if np.linalg.norm(total) < 1e-4:
        raise UsageError("The terms cancel each other out. Change a weight.")
    return unit(total)


def _all_matches(
    ranker: Ranker, cutoff: Cutoff, line: float, condition: ColumnElement[bool] | None
) -> Ranked:
    count = 200
    while True:
        ranked = ranker.best(count, condition)
        matches = ranked[cutoff.margins(ranked.vectors) > line]
        if (
            len(ranked) < count
            or not len(matches)
            or ranked.scores[-1] < matches.scores[-1] - _SCORE_SLACK
        ):
            return matches
        count *= 4


def _photos_with_words(connection: Connection, terms: Sequence[Embedded]) -> set[int]:
    """Photos whose captions hold every word. A query of several terms goes by meaning alone."""
    text = terms[0].text if len(terms) == 1 and terms[0].weight > 0 else None
    found: set[int] | None = None
    for stem in map(stem_of, words_of(text or "")):
        holders = captions.photos_with_word(connection, stem, partial(is_form_of, stem=stem))
        if not (found := holders if found is None else found & holders):
            break
    return found or set()


def _items(ranked: Ranked) -> list[tuple[int, float]]:
    return list(zip(ranked.ids.tolist(), ranked.scores.tolist(), strict=True))
