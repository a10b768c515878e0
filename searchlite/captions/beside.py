"""Captions in the files beside a photo."""

from collections.abc import Sequence

from searchlite.captions.embedded import xmp_descriptions
from searchlite.captions.encodings import as_text
from searchlite.captions.rows import MAX_CAPTION, tidy
from searchlite.photos.sidecars import contents

# More lines than this are a document that happens to share the photo's name.
_MAX_LINES = 50


def sidecar_captions(sidecars: Sequence[bytes]) -> frozenset[str]:
    texts = [text for xmp in contents(sidecars, b".xmp") for text in xmp_descriptions(xmp)]
    for content in contents(sidecars, b".txt"):
        lines = list(filter(str.strip, (as_text(content) or "").splitlines()))
        texts += lines if len(lines) <= _MAX_LINES else []
    return frozenset(filter(None, (tidy(text)[:MAX_CAPTION] for text in texts)))
