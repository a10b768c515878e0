"""A query, as text or a photo, to a vector."""

import os
from typing import TYPE_CHECKING, TypeAlias

from searchlite import paths
from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError
from searchlite.photos.decoders import Decoders
from searchlite.vectors import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

    from searchlite.model.encoder import Encoder

Query: TypeAlias = "str | os.PathLike[str] | Image"

# The model reads only the first few dozen words.
MAX_TEXT = 10_000


def check(query: Query) -> None:
    """Faults that show before any model is loaded."""
    if isinstance(query, str):
        if not query.strip():
            raise UsageError('The query is empty. Say what to look for, such as "고양이".')
        if len(query) > MAX_TEXT:
            raise UsageError(f"The query is longer than {MAX_TEXT:,} characters. Shorten it.")
    elif isinstance(query, os.PathLike) and not os.path.isfile(_located(query)):
        raise SearchliteError(f"There is no file {os.fspath(query)}. Check the path.")


def embed(query: Query, encoder: "Encoder", decoders: Decoders) -> Floats:
    if isinstance(query, str):
        return encoder.embed_text(query)
    framing = encoder.manifest.framing
    if isinstance(query, os.PathLike):
        try:
            with decoders.reading(_located(query)) as data:
                return encoder.embed_photo(decoders.for_model(data, framing).pixels)
        except (UnreadablePhoto, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UnreadablePhoto(
                f"Cannot read {os.fspath(query)}: {cause}. Try another photo."
            ) from None

    from searchlite.photos.appearance import as_seen, orientation_of

    query.load()
    return encoder.embed_photo(framing.pixels(as_seen(query, framing.side, orientation_of(query))))


def _located(path: os.PathLike[str]) -> bytes:
    return paths.existing(paths.real(path))
