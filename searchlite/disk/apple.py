"""Apple's photo libraries: folders that hold each photo's original, and several previews of it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

_BUNDLE = re.compile(
    rb"(.*?\.(?:photoslibrary|photolibrary|migratedphotolibrary|aplibrary))[/\\](.*)",
    re.IGNORECASE | re.DOTALL,
)
_ORIGINAL = re.compile(rb"(?:scopes[/\\]\w+[/\\])?(?:originals|masters)[/\\]", re.IGNORECASE)
_LIVE = b"_3.mov"  # a Live Photo's video
_UUID = re.compile(rb"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}", re.IGNORECASE)


def is_inside(path: bytes) -> bool:
    """Deleting such a file damages the library."""
    return bool(_BUNDLE.match(path))


def is_derived(path: bytes) -> bool:
    inside = b"library" in path.lower() and _BUNDLE.match(path)
    return bool(inside and (not _ORIGINAL.match(inside[2]) or path.endswith(_LIVE)))


def stand_ins(derived: Iterable[tuple[bytes, int]], on_disk: Iterable[bytes]) -> set[bytes]:
    """Of previews and their sizes, the largest for each photo whose original is not `on_disk`."""
    have = {_photo(path) for path in on_disk}
    largest = {_photo(path): path for path, _ in sorted(derived, key=lambda pair: pair[1])}
    return {path for photo, path in largest.items() if photo and photo not in have}


def originals_for(derived: Iterable[bytes]) -> list[bytes]:
    """Each lies in a folder named after its first letter."""
    photos, found = filter(None, map(_photo, derived)), list[bytes]()
    for folder in {os.path.join(bundle, b"originals", uuid[:1]) for bundle, uuid in photos}:
        with suppress(OSError):
            found += (os.path.join(folder, n) for n in os.listdir(folder) if not n.endswith(_LIVE))
    return found


def _photo(path: bytes) -> tuple[bytes, bytes] | None:
    bundle, uuid = _BUNDLE.match(path), _UUID.match(os.path.basename(path))
    return (bundle[1], uuid[0].upper()) if bundle and uuid else None
