"""Photos as HTML for a notebook. It reads their files, so the library need not be open."""

import base64
import html
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from searchlite import machine
from searchlite.errors import UnreadablePhoto
from searchlite.formats.decoders import Decoders
from searchlite.formats.original import Original
from searchlite.formats.text import tidy

_SIDE = 200
# Each is saved in the notebook, at about 10 kB.
_MOST = 60


def as_html(photos: Sequence[tuple[Path, str, float | None]]) -> str:
    """Each photo is a path, a label, and a video's moment."""

    def figure(photo: tuple[Path, str, float | None]) -> str:
        path, label = (html.escape(tidy(str(text))) for text in photo[:2])
        try:
            shown = decoders.for_display(Original.at(photo[0]), _SIDE, True, photo[2])
            jpeg = base64.b64encode(shown).decode()
            picture = f'<img src="data:image/jpeg;base64,{jpeg}" alt="{label}" title="{path}">'
        except UnreadablePhoto:
            picture = "(out of reach)"
        return (
            f'<figure style="margin:0;width:{_SIDE}px;overflow-wrap:anywhere">'
            f"{picture}<figcaption>{label}</figcaption></figure>"
        )

    with closing(Decoders()) as decoders, ThreadPoolExecutor(machine.cores()) as pool:
        figures = "".join(pool.map(figure, photos[:_MOST]))
    rest = f"<p>and {len(photos) - _MOST:,} more</p>" if len(photos) > _MOST else ""
    grid = f'<div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>'
    return grid + rest if photos else "<p>No photos.</p>"
