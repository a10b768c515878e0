"""Captions that a photo brings along: in its EXIF, IPTC and XMP, or in a sidecar."""

import re
from collections.abc import Sequence
from contextlib import suppress
from xml.etree import ElementTree

from searchlite.formats.metadata import Metadata
from searchlite.formats.sidecars import contents
from searchlite.formats.text import MAX_CAPTION, as_text, tidy

# More lines than this are a document that happens to share the photo's name.
_MAX_LINES = 50
_XMP_TEXT = ".//{http://purl.org/dc/elements/1.1/}description//{*}li"
_BOILERPLATE = re.compile(
    r"""
    .*\bdigital\ (still\ )?(camera|image)\b(\W.{0,30})? | <?digimax\b.* | <samsung\b.*
    | samsung(\ csc|\ camera\ pictures)? | (sony|minolta|konica\ minolta)\ dsc | dcim[\\/].*
    | (created|processed|edited)\ (with|by)\ .* | exif_jpeg\w* | my\ beautiful\ picture
    | default | null | untitled | screenshot | picture | image | camera | smart(capture)?
    | dav | hdr | sdr | cof | mde | rpt | ptr | bty | nor | rbt | rbsh | btr | fbt  # phones' modes
    | [a-z_]{0,8}[\d_-]{4,} | .*\.(jpe?g|png|tiff?)
    | ((?![\u2600-\u27bf\u2b50\U0001f000-\U0001ffff])[\W\d_])*  # neither a letter nor an emoji
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What binary data decodes to: controls, noncharacters, and private use short of Apple's logo.
# str.isprintable would also refuse joiners, and whatever is newer than Python's Unicode tables.
_RUBBISH = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8fe\ufdd0-\ufdef\ufffe\uffff]")


def descriptions(metadata: Metadata) -> set[str]:
    texts = [as_text(raw.rstrip(b"\0")) or "" for raw in metadata.descriptions]
    camera = (metadata.camera or "").casefold()
    return {
        text
        for text in (tidy(text)[:MAX_CAPTION] for text in (*texts, *xmp_descriptions(metadata.xmp)))
        if not _RUBBISH.search(text)
        and not (len(text) < 100 and _BOILERPLATE.fullmatch(text))
        and not (camera and text.casefold() in (camera, camera.partition(" ")[2]))
    }


def xmp_descriptions(xmp: bytes) -> list[str]:
    if b"description" in xmp and b"<!ENTITY" not in xmp:
        with suppress(ElementTree.ParseError, ValueError, LookupError):
            root = ElementTree.fromstring(xmp.strip(b"\0 \r\n"))
            return [item.text or "" for item in root.iterfind(_XMP_TEXT)]
    return []


def sidecar_captions(sidecars: Sequence[bytes]) -> frozenset[str]:
    texts = [text for xmp in contents(sidecars, b".xmp") for text in xmp_descriptions(xmp)]
    for content in contents(sidecars, b".txt"):
        lines = list(filter(str.strip, (as_text(content) or "").splitlines()))
        texts += lines if len(lines) <= _MAX_LINES else []
    return frozenset(filter(None, (tidy(text)[:MAX_CAPTION] for text in texts)))
