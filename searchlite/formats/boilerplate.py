"""Tells what a person wrote from what a camera or a program put in the same field."""

import re

from searchlite.formats.kinds import MEDIA_SUFFIXES, suffix

_PROGRAMS = (
    "gimp|vsco(?:cam)?|photoshop|lightroom|snapseed|picsart|canva|polarr|moldiv|afterlight|pixlr"
    "|picasa|paint|imagemagick|meitu|snapchat|instagram|focos|acdsee|adobe"
)
_STOCK_PHRASE = re.compile(
    rf"""
    (\S+\ |(?-i:[^a-z]+\ ))?digital\ (still\ )?(camera|image)\b(\W.{{0,30}})?
    | camera\ ?360 | <?digimax\b.* | <samsung\b.*
    | samsung(\ csc|\ techwin|\ camera\ pictures)?
    | (sony|minolta|konica\ minolta)\ dsc | dcim[\\/].*
    | (created|processed|edited|made|generated|compressed|optimized|file\ written)
      \ (with|by|in|using)
      \ (the\ )?(({_PROGRAMS})\b.* | .*(\w\.(com|net|org|io)\b|\d\.\d).*)
    | exif_?jpeg\w* | my\ beautiful\ picture | hellomoto | user\ comments? | oplus_\d+
    | default | null | untitled | unknown | screenshot | picture | image | camera | smart(capture)?
    | (img|dsc[nf]?|dji|gopr|imag|cimg|pict|mvimg|sam|pxl|vid|p)[_-]?\d[\d_-]{{3,}}
    | [a-z_]{{0,8}}[_-]?(?!(19|20)\d\d$)\d{{4,}}[\d_-]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SETTING = re.compile(r"[A-Za-z]\w=\S|\b[a-z]\w{0,40}: ?[^\s;]{0,80};|,[A-Z]\w{1,20}:\w", re.ASCII)
_DATA = re.compile(r'[{\[<](?=.*["=]).*[}\]>]|[\w+/=-]{32,}', re.ASCII)
# Phones name the mode in a few lower-case letters, seldom a vowel among them.
_MODE = re.compile(
    r"_[a-z]{2,8}|oz[a-z]{3}[A-Z]{0,3}|[b-df-hj-np-tv-xz]{3,8}(?<!bbq)|smacap_\w+"
    r"|(?:btr|ptr|ptf|rbt)?(?:dav|cof|mde|bty|nor|edf|edh|mon|rem|soft)"
)
_MODE_MAKERS = ("huawei", "honor")
_YEAR = re.compile(r"(?:19|20)\d\d")
_WORDLESS = re.compile(r"(?:(?![\u2600-\u27bf\u2b50\U0001f000-\U0001ffff])[\W\d_])*")
# What binary data decodes to: controls, noncharacters, and private use short of Apple's logo.
# str.isprintable would also refuse joiners, and whatever is newer than Python's Unicode tables.
_RUBBISH = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8fe\ufdd0-\ufdef\ufffe\uffff]")


def is_words(text: str) -> bool:
    """It has a letter or an emoji, or is a year, and is not binary data."""
    return not _RUBBISH.search(text) and bool(
        _YEAR.fullmatch(text) or not _WORDLESS.fullmatch(text)
    )


def is_boilerplate(text: str, camera: str | None) -> bool:
    camera = (camera or "").casefold()
    return bool(
        (len(text) < 100 and _STOCK_PHRASE.fullmatch(text))
        or (" " not in text and suffix(text) in MEDIA_SUFFIXES)
        or text.lower().endswith((".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff"))
        or _MODE.fullmatch(text)
        or (camera.startswith(_MODE_MAKERS) and re.fullmatch("[a-z]{3}", text))
        or (camera and text.casefold() in (camera, camera.partition(" ")[2]))
        or (text.isascii() and "://" not in text and len(_SETTING.findall(text)) > (" " in text))
        or _DATA.fullmatch(text)
    )
