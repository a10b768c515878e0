"""Splits Korean into morphemes, with mecab-ko."""

import threading
from functools import cache, lru_cache
from typing import Any, NamedTuple

_TAGGING = threading.Lock()


class Morpheme(NamedTuple):
    surface: str
    tags: tuple[str, ...]  # Sejong tags; several where a stem and its ending have fused
    stem: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.surface)

    @property
    def is_noun(self) -> bool:
        return self.tags[0] in ("NNG", "NNP", "UNKNOWN")

    @property
    def is_predicate(self) -> bool:
        """A verb or an adjective."""
        return self.tags[0] in ("VV", "VA")

    @property
    def is_grammar(self) -> bool:
        """A particle, an ending or a suffix."""
        return self.tags[0].startswith(("J", "E", "XS", "VCP"))


@lru_cache(1024)
def morphemes(text: str) -> tuple[Morpheme, ...]:
    with _TAGGING:
        lines = _tagger().parse(text.replace("\0", " ").encode(errors="replace").decode())
    found, end = [], 0
    for line in lines.split("\n"):
        surface, _, features = line.partition("\t")
        if features and (start := text.find(surface, end)) >= 0:
            tags, *_, kind, _, _, parts = features.split(",", 7)
            stem = parts.partition("/")[0] if kind == "Inflect" else surface
            found.append(Morpheme(surface, tuple(tags.split("+")), stem, start))
            end = start + len(surface)
    return tuple(found)


@cache
def _tagger() -> Any:
    import mecab_ko

    return mecab_ko.Tagger()
