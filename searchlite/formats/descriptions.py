"""The words that a photo brings along: descriptions, titles, keywords and people's names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from PIL.ExifTags import Base

from searchlite.formats.boilerplate import is_boilerplate, is_words
from searchlite.formats.tags import Tags
from searchlite.formats.text import MAX_CAPTION, as_text, encoding_of, tidy

_MOST_TEXTS = 500  # of one kind; a stock photo has 50 keywords
_XMP_PROSE = (
    *("dc:title", "photoshop:Headline", "exif:UserComment", "tiff:ImageDescription"),
    *("acdsee:caption", "acdsee:notes"),
)
_XMP_KEYWORDS = ("dc:subject", "faces", "iptc:PersonInImage", "iptc:Location", "photoshop:City")
# A keyword with those above it, as in People|Family|초코, and what parts them.
_XMP_TREES = {
    "lr:hierarchicalSubject": "|",
    "digiKam:TagsList": "/",
    "microsoft:LastKeywordXMP": "/",
}
_PROGRAMS_TREES = ("darktable", "_Digikam_Internal_Tags_")
_NOBODY = ("unknown", "unconfirmed", "ignored", "unnamed", "null")
_IPTC_CAPTION, _IPTC_PROSE, _IPTC_KEYWORDS = 120, (5, 105), (25, 90, 92)
# Format 1 took these for boilerplate.
_ONCE_DROPPED = re.compile(
    r"(created|processed|edited) (with|by) .*|[a-z_]{0,8}[\d_-]{4,}|[\W\d_]*"
    r"|.*\bdigital (still )?(camera|image)\b(\W.{0,30})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Words:
    texts: frozenset[str] = frozenset()
    # Those that format 1 read too. It kept no record of a removal, so their absence is the record.
    read_before: frozenset[str] = frozenset()

    def __or__(self, other: "Words") -> "Words":
        return Words(self.texts | other.texts, self.read_before | other.read_before)


def in_tags(tags: Tags, camera: str | None) -> Words:
    def windows(*numbers: int) -> list[str]:
        values = (tags.main.get(number) for number in numbers)
        return [v.decode("utf-16-le", "ignore") for v in values if isinstance(v, bytes)]

    # One keyword alone is too short to tell its encoding by.
    read = (_IPTC_CAPTION, *_IPTC_PROSE, *_IPTC_KEYWORDS)
    joined = b"\n".join(value.rstrip(b"\0") for n in read for value in tags.iptc.get(n, ()))
    encoding = encoding_of(joined) if joined else None

    def iptc(*numbers: int) -> list[str]:
        values = (value for n in numbers for value in tags.iptc.get(n, ())[:_MOST_TEXTS])
        return [value.rstrip(b"\0").decode(encoding or "ascii", "ignore") for value in values]

    described = [*windows(Base.XPTitle, Base.XPComment), *iptc(_IPTC_CAPTION)]
    if isinstance(text := tags.main.get(Base.ImageDescription), str) and text.strip("\0 "):
        # Pillow has read this tag's bytes as Latin-1.
        described.append(as_text(text.encode("latin-1", "replace").rstrip(b"\0")) or "")
    titles = [tags.text.get(key) for key in ("Title", "Description", "Comment")]
    titles.append(_user_comment(tags.detail.get(Base.UserComment)))
    others = [
        *windows(Base.XPSubject),
        *iptc(*_IPTC_PROSE),
        *(t for t in titles if isinstance(t, str)),
    ]
    listed = [word for text in windows(Base.XPKeywords) for word in text.split(";")]
    return (
        _descriptions(described, camera)
        | prose(others, camera)
        | keywords([*listed, *iptc(*_IPTC_KEYWORDS)], _of_programs(tags.xmp))
        | in_xmp(tags.xmp, camera)
    )


def in_xmp(xmp: Mapping[str, list[str]], camera: str | None) -> Words:
    listed = [text for name in _XMP_KEYWORDS for text in xmp.get(name, ())]
    listed += [tree[-1] for tree in _trees(xmp)]
    described = _descriptions(xmp.get("dc:description", ()), camera)
    return (
        (described if "dc:description" in xmp.get("lists", ()) else Words(described.texts))
        | prose((text for name in _XMP_PROSE for text in xmp.get(name, ())), camera)
        | keywords(listed, _of_programs(xmp))
    )


def prose(texts: Iterable[str], camera: str | None = None) -> Words:
    return Words(frozenset(text for text in _tidied(texts) if not is_boilerplate(text, camera)))


def keywords(texts: Iterable[str], left_out: Iterable[str] = ()) -> Words:
    """People choose these, so none is boilerplate."""
    named = (text for text in _tidied(texts) if text.lower() not in _NOBODY)
    return Words(frozenset(named).difference(left_out))


def _user_comment(value: object) -> str | None:
    """Its first eight bytes name the encoding. Where they name none, it is a camera's own data."""
    if isinstance(value, bytes) and value.startswith(b"UNICODE\0"):
        # In the byte order of whichever program wrote it.
        readings = [value[8:].decode(order, "replace") for order in ("utf-16-le", "utf-16-be")]
        return max(readings, key=lambda text: len(re.findall("[ -~가-힣]", text))).lstrip("\ufeff")
    if isinstance(value, bytes) and value.startswith(b"ASCII\0") and value[8:].strip(b"\0 "):
        return as_text(value[8:].strip(b"\0 "))
    return None


def _descriptions(texts: Iterable[str], camera: str | None) -> Words:
    kept = prose(texts, camera).texts
    before = (text for text in kept if text.isprintable() and not _ONCE_DROPPED.fullmatch(text))
    return Words(kept, frozenset(before))


def _trees(xmp: Mapping[str, list[str]]) -> list[list[str]]:
    return [text.split(part) for name, part in _XMP_TREES.items() for text in xmp.get(name, ())]


def _of_programs(xmp: Mapping[str, list[str]]) -> list[str]:
    return [word for tree in _trees(xmp) if tree[0] in _PROGRAMS_TREES for word in tree]


def _tidied(texts: Iterable[str]) -> list[str]:
    tidied = (tidy(text[: 100 * MAX_CAPTION].rstrip("\0"))[:MAX_CAPTION] for text in texts)
    return [text for text in dict.fromkeys(tidied) if is_words(text)][:_MOST_TEXTS]
