"""Finds taught names inside a phrase."""

import re

from searchlite.language import dictionary
from searchlite.language.words import stems_of
from searchlite.model.heads import LONGEST_NAME, Heads

# What is said around a name, and describes nothing: 우리 집 보리, 초코랑 보리 같이.
_AROUND = re.compile(
    r"(?:^| )(?:우리 ?집|우리|내|울|저희|같이|함께|둘이|my|our|the|and|with)(?= |$)", re.I
)


def split_names(text: str, heads: Heads) -> tuple[list[str], str]:
    """The names in `text`, and what it says besides. 초코 우유 and a polar bear hold none."""
    if not heads.names:
        return [], text
    if heads.name(text):
        return [text], ""
    words, names, rest = text.split(), list[str](), list[str]()
    while words:
        count, name = _name_at(words, rest[-1:], heads)
        names += [name] if name else []
        rest += [] if name else words[:count]
        words = words[count:]
    return (names, _AROUND.sub("", " ".join(rest)).strip(" ,")) if names else ([], text)


def _name_at(words: list[str], before: list[str], heads: Heads) -> tuple[int, str | None]:
    for count in range(min(LONGEST_NAME, len(words)), 0, -1):
        run = re.sub(r"['’]s$|[,.!?]+$", "", " ".join(words[:count]))
        for stem in stems_of(run):
            name = heads.name(stem)
            after = stems_of(words[count]) if stem == run and count < len(words) else []
            pairs = [*(f"{stem} {word}" for word in after), *(f"{word} {stem}" for word in before)]
            compound = (dictionary.is_word(pair) or dictionary.is_sense(pair) for pair in pairs)
            if name and name.in_phrases and not any(compound):
                return count, stem
    return 1, None
